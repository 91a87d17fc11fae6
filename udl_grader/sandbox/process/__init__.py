"""The backend that runs each worker as a confined operating-system process."""
