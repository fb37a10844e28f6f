/* The program that scripts/example traces: each rank computes a little and passes a token on, argv[1] times. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static double compute(int terms) {
    double sum = 0;
    for (int i = 1; i <= terms; ++i) {
        sum += 1.0 / i;
    }
    return sum;
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    const int rounds = argc > 1 ? atoi(argv[1]) : 10;
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int next = (rank + 1) % size;
    const int previous = (rank + size - 1) % size;

    double token = 0;
    for (int round = 0; round < rounds && size > 1; ++round) {
        const double share = compute(50000 * (rank + 1));
        if (rank != 0) {
            MPI_Recv(&token, 1, MPI_DOUBLE, previous, round, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        token += share;
        MPI_Send(&token, 1, MPI_DOUBLE, next, round, MPI_COMM_WORLD);
        if (rank == 0) {
            MPI_Recv(&token, 1, MPI_DOUBLE, previous, round, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%d rounds on %d ranks gave %.3f\n", rounds, size, token);
    }
    MPI_Finalize();
    return 0;
}
