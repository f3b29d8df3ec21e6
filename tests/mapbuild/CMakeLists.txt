milkink_tests(mapbuild milkink_mapbuild milkink_datasets opencv::imgproc tiff)
