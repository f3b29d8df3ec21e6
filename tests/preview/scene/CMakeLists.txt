milkink_tests(scene milkink_scene)
