// Preloaded, it records an MPI program's calls with their completions, as Score-P would, into calls.RANK. programs.py
// reads those.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_ROWS = 1 << 23, MOST_COMMS = 1024, MOST_REQUESTS = 4096, MOST_RANKS = 64 };

static struct Row {
    const char* word;
    long values[5];
} * rows;
static long row_count, posted;
static MPI_Comm comms[MOST_COMMS];
static int members[MOST_COMMS][MOST_RANKS + 1], comm_count;
// In the order of posting, since Open MPI gives all finished sends one handle.
static struct Request {
    MPI_Request handle;
    long id, comm;
} requests[MOST_REQUESTS];
static int request_count;

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void add(const char* word, long a, long b, long c, long d, long e) {
    if (rows == NULL) {
        rows = malloc(MOST_ROWS * sizeof *rows);
    }
    if (row_count == MOST_ROWS) {
        abort();
    }
    rows[row_count++] = (struct Row){word, {a, b, c, d, e}};
}

static int size_of(MPI_Comm comm) {
    int size;
    PMPI_Comm_size(comm, &size);
    return size;
}

static int rank_in(MPI_Comm comm) {
    int rank;
    PMPI_Comm_rank(comm, &rank);
    return rank;
}

static long bytes(long count, MPI_Datatype type) {
    int size = 0;
    if (count != 0) {
        PMPI_Type_size(type, &size);
    }
    return count * size;
}

static long total(const int* counts, MPI_Datatype type, MPI_Comm comm) {
    long sum = 0;
    for (int rank = 0; rank < size_of(comm); ++rank) {
        sum += counts[rank];
    }
    return bytes(sum, type);
}

static void define(MPI_Comm comm) {
    if (comm == MPI_COMM_NULL) {
        return;
    }
    MPI_Group group, world;
    PMPI_Comm_group(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int rank = 0; rank < size_of(comm); ++rank) {
        PMPI_Group_translate_ranks(group, 1, &rank, world, &members[comm_count][rank + 1]);
    }
    members[comm_count][0] = size_of(comm);
    comms[comm_count++] = comm;
}

static long id_of(MPI_Comm comm) {
    int id = comm_count - 1;
    while (comms[id] != comm) {
        --id;
    }
    return id;
}

static void sent(int to, MPI_Comm comm, int tag, long size, const MPI_Request* request) {
    if (to != MPI_PROC_NULL) {
        add(request != NULL ? "isend" : "send", to, id_of(comm), tag, size, request != NULL ? ++posted : 0);
        requests[request_count] = (struct Request){request != NULL ? *request : MPI_REQUEST_NULL, posted, -1};
        request_count += request != NULL;
    }
}

static void received(const char* word, long comm, const MPI_Status* status, long id) {
    int size;
    PMPI_Get_count(status, MPI_BYTE, &size);
    if (status->MPI_SOURCE != MPI_PROC_NULL) {
        add(word, status->MPI_SOURCE, comm, status->MPI_TAG, size, id);
    }
}

static void awaited(int from, MPI_Comm comm, MPI_Request request) {
    if (from != MPI_PROC_NULL) {
        add("post", ++posted, 0, 0, 0, 0);
        requests[request_count++] = (struct Request){request, posted, id_of(comm)};
    }
}

static void completed(MPI_Request handle, const MPI_Status* status) {
    for (struct Request* request = requests; request != requests + request_count; ++request) {
        if (request->handle == handle) {
            int cancelled;
            PMPI_Test_cancelled(status, &cancelled);
            if (cancelled || request->comm < 0) {
                add(cancelled ? "cancelled" : "sent", request->id, 0, 0, 0, 0);
            } else {
                received("irecv", request->comm, status, request->id);
            }
            memmove(request, request + 1, (size_t)(requests + --request_count - request) * sizeof *request);
            return;
        }
    }
}

typedef MPI_Datatype Type;
typedef MPI_Comm Comm;
typedef const void* In;
typedef const int* Counts;

// The rows of a call follow the one with its name and times. `s` is for the status that the caller may ignore.
#define WRAP(name, parameters, before, arguments, after)                                                               \
    int MPI_##name parameters {                                                                                        \
        MPI_Status s[1];                                                                                               \
        before;                                                                                                        \
        const long entered = now();                                                                                    \
        const int result = PMPI_##name arguments;                                                                      \
        add("MPI_" #name, entered, now(), 0, 0, 0);                                                                    \
        after;                                                                                                         \
        (void)s;                                                                                                       \
        return result;                                                                                                 \
    }
#define TELL (status != MPI_STATUS_IGNORE ? (void)(*status = *s) : (void)0)
#define SEND(name)                                                                                                     \
    WRAP(name, (In b, int n, Type t, int to, int tag, Comm c), , (b, n, t, to, tag, c),                                \
         sent(to, c, tag, bytes(n, t), NULL))
#define ISEND(name)                                                                                                    \
    WRAP(name, (In b, int n, Type t, int to, int tag, Comm c, MPI_Request* r), , (b, n, t, to, tag, c, r),             \
         sent(to, c, tag, bytes(n, t), r))
#define COLLECTIVE(name, parameters, arguments, root, out, in)                                                         \
    WRAP(name, parameters, , arguments, add("collective", id_of(c), root, out, in, 0))
#define KEEP                                                                                                           \
    MPI_Request old[n + 1];                                                                                            \
    memcpy(old, r, (size_t)n * sizeof *r)
#define KEEP_ALL                                                                                                       \
    KEEP;                                                                                                              \
    MPI_Status own[n + 1];                                                                                             \
    all = all == MPI_STATUSES_IGNORE ? own : all
#define AT_ROOT(size) (rank_in(c) == root ? (size) : 0)

// clang-format off
WRAP(Init, (int* n, char*** v), , (n, v), define(MPI_COMM_WORLD); define(MPI_COMM_SELF))
WRAP(Init_thread, (int* n, char*** v, int want, int* got), , (n, v, want, got), define(MPI_COMM_WORLD); define(MPI_COMM_SELF))
WRAP(Comm_dup, (Comm c, Comm* made), , (c, made), define(*made))
WRAP(Comm_split, (Comm c, int colour, int key, Comm* made), , (c, colour, key, made), define(*made))
WRAP(Cart_create, (Comm c, int n, Counts d, Counts p, int r, Comm* made), , (c, n, d, p, r, made), define(*made))
SEND(Send) SEND(Ssend) SEND(Bsend) ISEND(Isend) ISEND(Issend)
WRAP(Recv, (void* b, int n, Type t, int from, int tag, Comm c, MPI_Status* status), , (b, n, t, from, tag, c, s),
     received("recv", id_of(c), s, 0); TELL)
WRAP(Irecv, (void* b, int n, Type t, int from, int tag, Comm c, MPI_Request* r), , (b, n, t, from, tag, c, r),
     awaited(from, c, *r))
WRAP(Sendrecv, (In b, int n, Type t, int to, int tag, void* b2, int n2, Type t2, int from, int tag2, Comm c,
                MPI_Status* status), , (b, n, t, to, tag, b2, n2, t2, from, tag2, c, s),
     sent(to, c, tag, bytes(n, t), NULL); received("recv", id_of(c), s, 0); TELL)
WRAP(Probe, (int from, int tag, Comm c, MPI_Status* status), , (from, tag, c, status), )
WRAP(Iprobe, (int from, int tag, Comm c, int* flag, MPI_Status* status), , (from, tag, c, flag, status), )
WRAP(Wait, (MPI_Request* r, MPI_Status* status), MPI_Request old = *r, (r, s), completed(old, s); TELL)
WRAP(Test, (MPI_Request* r, int* flag, MPI_Status* status), MPI_Request old = *r, (r, flag, s),
     if (*flag) completed(old, s); TELL)
WRAP(Waitany, (int n, MPI_Request* r, int* i, MPI_Status* status), KEEP, (n, r, i, s),
     if (*i != MPI_UNDEFINED) completed(old[*i], s); TELL)
WRAP(Testany, (int n, MPI_Request* r, int* i, int* flag, MPI_Status* status), KEEP, (n, r, i, flag, s),
     if (*i != MPI_UNDEFINED) completed(old[*i], s); TELL)
WRAP(Waitall, (int n, MPI_Request* r, MPI_Status* all), KEEP_ALL, (n, r, all),
     for (int i = 0; i < n; ++i) completed(old[i], &all[i]))
WRAP(Waitsome, (int n, MPI_Request* r, int* done, int* which, MPI_Status* all), KEEP_ALL, (n, r, done, which, all),
     for (int i = 0; i < *done; ++i) completed(old[which[i]], &all[i]))
COLLECTIVE(Barrier, (Comm c), (c), -1, 0, 0)
COLLECTIVE(Bcast, (void* b, int n, Type t, int root, Comm c), (b, n, t, root, c), root,
           AT_ROOT(bytes(n, t) * size_of(c)), bytes(n, t))
COLLECTIVE(Reduce, (In b, void* r, int n, Type t, MPI_Op o, int root, Comm c), (b, r, n, t, o, root, c), root,
           bytes(n, t), AT_ROOT(bytes(n, t) * size_of(c)))
COLLECTIVE(Allreduce, (In b, void* r, int n, Type t, MPI_Op o, Comm c), (b, r, n, t, o, c), -1,
           bytes(n, t) * size_of(c), bytes(n, t) * size_of(c))
COLLECTIVE(Scan, (In b, void* r, int n, Type t, MPI_Op o, Comm c), (b, r, n, t, o, c), -1,
           bytes(n, t) * (size_of(c) - rank_in(c)), bytes(n, t) * (rank_in(c) + 1))
COLLECTIVE(Gather, (In b, int n, Type t, void* r, int m, Type u, int root, Comm c), (b, n, t, r, m, u, root, c), root,
           bytes(n, t), AT_ROOT(bytes(m, u) * size_of(c)))
COLLECTIVE(Scatter, (In b, int n, Type t, void* r, int m, Type u, int root, Comm c), (b, n, t, r, m, u, root, c), root,
           AT_ROOT(bytes(n, t) * size_of(c)), bytes(m, u))
COLLECTIVE(Gatherv, (In b, int n, Type t, void* r, Counts m, Counts p, Type u, int root, Comm c),
           (b, n, t, r, m, p, u, root, c), root, bytes(n, t), AT_ROOT(total(m, u, c)))
COLLECTIVE(Allgather, (In b, int n, Type t, void* r, int m, Type u, Comm c), (b, n, t, r, m, u, c), -1,
           bytes(m, u) * size_of(c), bytes(m, u) * size_of(c))
COLLECTIVE(Allgatherv, (In b, int n, Type t, void* r, Counts m, Counts p, Type u, Comm c), (b, n, t, r, m, p, u, c), -1,
           bytes(m[rank_in(c)], u) * size_of(c), total(m, u, c))
COLLECTIVE(Alltoall, (In b, int n, Type t, void* r, int m, Type u, Comm c), (b, n, t, r, m, u, c), -1,
           bytes(m, u) * size_of(c), bytes(m, u) * size_of(c))
COLLECTIVE(Alltoallv, (In b, Counts n, Counts o, Type t, void* r, Counts m, Counts p, Type u, Comm c),
           (b, n, o, t, r, m, p, u, c), -1, total(n, t, c), total(m, u, c))
    // clang-format on

    int MPI_Finalize(void) {
    const long end = now();
    add("MPI_Finalize", end, end, 0, 0, 0);
    char name[32];
    snprintf(name, sizeof name, "calls.%d", rank_in(MPI_COMM_WORLD));
    FILE* file = fopen(name, "w");
    for (int id = 0; id < comm_count; ++id) {
        for (int at = 1; at <= members[id][0]; ++at) {
            fprintf(file, "%s %d%s", at == 1 ? "comm" : "", members[id][at], at == members[id][0] ? "\n" : "");
        }
    }
    for (const struct Row* row = rows; row != rows + row_count; ++row) {
        const long* v = row->values;
        fprintf(file, "%s %ld %ld %ld %ld %ld\n", row->word, v[0], v[1], v[2], v[3], v[4]);
    }
    fclose(file);
    return PMPI_Finalize();
}
