name: udl-grade
description: Grades the repository that is checked out.
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: "3.12"
    - shell: bash
      run: python -I "$GITHUB_ACTION_PATH/grade.py"
