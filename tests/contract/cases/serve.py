# It runs until it is stopped.
TESTED_IN = "serving/test_command.py"
