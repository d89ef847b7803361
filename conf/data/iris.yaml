builtin: iris
