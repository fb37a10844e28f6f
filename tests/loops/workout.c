// Uses most kinds of calls that a skeleton replays, with sizes and tags that change from step to step. With an
// argument, it keeps to what EZTrace records.
#include <mpi.h>

enum { STEPS = 40, LARGE = 100000 };
static char out[8 * LARGE], in[8 * LARGE];

static void halo(int rank, int size, int step) {
    const int left = rank == 0 ? MPI_PROC_NULL : rank - 1, right = rank == size - 1 ? MPI_PROC_NULL : rank + 1;
    MPI_Request requests[4];
    MPI_Irecv(in, 2 * LARGE, MPI_BYTE, left, step, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(in + 2 * LARGE, 2 * LARGE, MPI_BYTE, right, step, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(out, LARGE + step, MPI_BYTE, left, step, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(out, 10 * rank, MPI_BYTE, right, step, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void collectives(MPI_Comm comm, int step) {
    int rank, size, counts[8], places[8], same[8];
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    for (int other = 0; other < size; ++other) {
        counts[other] = 3 * other + step;
        same[other] = 3 * rank + step;
        places[other] = 100 * other;
    }
    MPI_Bcast(in, 5 + step, MPI_BYTE, size - 1, comm);
    MPI_Reduce(out, in, 2, MPI_DOUBLE, MPI_SUM, 0, comm);
    MPI_Gather(out, 7, MPI_BYTE, in, 7, MPI_BYTE, 0, comm);
    MPI_Scatter(out, 9, MPI_BYTE, in, 9, MPI_BYTE, 0, comm);
    MPI_Gatherv(out, counts[rank], MPI_BYTE, in, counts, places, MPI_BYTE, 0, comm);
    MPI_Allgather(out, 11, MPI_BYTE, in, 11, MPI_BYTE, comm);
    MPI_Allgatherv(out, counts[rank], MPI_BYTE, in, counts, places, MPI_BYTE, comm);
    MPI_Alltoall(out, 13, MPI_BYTE, in, 13, MPI_BYTE, comm);
    MPI_Alltoallv(out, counts, places, MPI_BYTE, in, same, places, MPI_BYTE, comm);
}

static void others(int rank, int size) {
    MPI_Request request;
    MPI_Sendrecv(out, 17, MPI_BYTE, (rank + 1) % size, 1, in, 99, MPI_BYTE, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Issend(out, 19, MPI_BYTE, (rank + 1) % size, 99, MPI_COMM_WORLD, &request);
    MPI_Probe(MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(in, 99, MPI_BYTE, MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int done = 0; !done;) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
    MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
    int rank, size;
    MPI_Comm part;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &part);
    collectives(part, 1);
    for (int step = 0; step < STEPS; ++step) {
        halo(rank, size, step);
        if (argc == 1) {
            others(rank, size);
        }
        collectives(MPI_COMM_WORLD, step);
        MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, part);
    }
    MPI_Finalize();
    return 0;
}
