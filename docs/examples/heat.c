/* The program of docs/tutorial.md: a rod of 1,024 cells, divided among the ranks. */
#include <mpi.h>
#include <string.h>
#include <time.h>

enum { cells = 1024, steps = 40 };

/* Stands for the real work, and takes 20 microseconds a cell on any machine. */
void relax(int count) {
    const struct timespec time = {0, 20000L * count};
    nanosleep(&time, NULL);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    /* The fault: blocks are rounded down to 200 cells, and the last rank takes the rest. */
    const int is_fixed = argc > 1 && strcmp(argv[1], "--even") == 0;
    const int block = is_fixed ? cells / size : cells / size / 200 * 200;
    const int own = rank + 1 < size ? block : cells - block * rank;

    double change = own;
    double residual = 0;
    for (int step = 0; step < steps; ++step) {
        relax(own);
        MPI_Allreduce(&change, &residual, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
