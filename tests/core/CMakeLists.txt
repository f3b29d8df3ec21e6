milkink_tests(core)
