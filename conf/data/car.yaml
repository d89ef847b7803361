builtin: car
