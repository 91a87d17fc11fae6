udl-grade:
  image: python:3.12
  timeout: 15 minutes
  script:
    - python -I .udl-grade/grade.py
  artifacts:
    when: always
    reports:
      junit: udl-grade.xml
