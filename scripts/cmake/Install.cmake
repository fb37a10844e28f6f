install(TARGETS froom froom-mpi)
