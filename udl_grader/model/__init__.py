"""What an exercise is: its cases, its checks, and the trial of one answer against them."""
