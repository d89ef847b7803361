experiment: centrolab
