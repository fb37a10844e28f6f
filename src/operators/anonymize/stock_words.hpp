#pragma once

#include <string_view>

namespace froom::operators::anonymizing {

/// The words that say nothing of a site, a person or a field of research.
// clang-format off
inline constexpr std::string_view stock_words =
    // Plain words of measuring.
    "about absolute access accesses accumulated achieved active activity address after all allocate allocated "
    "allocation amount an and annotation any api app application architecture are args as at atomic attempt "
    "attempts available average avg away backend bandwidth base batch be before begin between bits block blocked "
    "blocks board buffer buffers bus busy by call calls callsite can capability capacity category checkpoint class "
    "code collective complete completed concurrently constant count counter counters counts create created creation "
    "critical current data deallocate deallocation default delta description destination dimensions dims direct "
    "duration dynamic each effective elapsed enabled end environment error errors est event events exclusive "
    "execute executed execution failed failure file files for forward free frequency from full function generated "
    "get global has id identifier idle ids idx if in inclusive index info init input inputs instance instant "
    "instruction interval is it item items iteration job jobs kind last latency leaked length level limit load "
    "local localhost lock locks loss major map mapped marker max maximum mean median memcpy memset message messages "
    "migrated migration min minimum minor mode msg multi multiple mutex name no nodename not note num number of off "
    "offset on one op operation operations or other out output outputs over overhead parallel parameter params "
    "parent past path peak pending per percent percentage period phase pool possibly program put queued range rate "
    "ratio raw read reads ready real reason receive received record records recv ref reference referenced region "
    "regions release released remote removed request requests reserved result retries run running runtime sample "
    "samples send sent seq sequence set share shared shell sided single size sizes source speed split stage stages "
    "start state static status step steps stride strides submitted sum sync synchronization sys sysname system tag "
    "that the this throughput time timer times timestamp to total transfer trunk type uname uncompleted unit units "
    "usage used user username util utilisation utilization value values variables version virtual wait waiting wall "
    "warning was width with within work write writes written yes "
    // Units.
    "bit bps byte bytes celsius deg degc flop flops gb gbit gbyte gbytes gflop gflops ghz gib hz joule joules kb "
    "kbyte kbytes khz kib kj kw kwh mb mbit mbyte mbytes mflop mflops mhz mib microseconds milliseconds mj ms msec "
    "muops mv mw nanoseconds nj ns nsec pct rpm sec second seconds tb tib uj us usec uw volt volts watt watts wh "
    // Tracers' names for the parts of a run, and for what they record.
    "acc accelerator amd async autograd barrier bcompute blame bwd callback cart cartesian cat cbid chrome cl comm "
    "communication communicator compiler computation compute concrete context copy correlation cpuid cu cuda cupti "
    "device devices dimension display distributed domain driver drv ds dtype ev external fileno flow flows "
    "footprint fwd gcn gloo gpu gpus grid group groups hash hip host hosts hsa implicit io iso json kernel kernels "
    "kwargs lane link links linux location locations machine main malloc master memmanager metric metrics module mp "
    "mpi multiprocessor nccl nelems node nodes null occupancy omp ompt open openacc opencl openmp optin orphan "
    "pcompute pid platform posix process processes processxthreads profiler properties pt pthread py python queue "
    "rank ranks rccl registers regs rocm root scheduler schema score scorep self shapes shmem slave sms spans stack "
    "stderr stdin stdout stream streams target task tasks team thread threads tid topology torch trace traces uuid "
    "warp warps win window worker workgroup world xyz "
    // Spark and Flink.
    "backpressured deserialize executor executors fetch fetched flink gc heap jvm jvmrss jvmv locality offheap "
    "onheap serialization shuffle spark speculative spilled sql storage subtask tree unified vertex "
    // TAU and Paraver.
    "blocking broadcast caller canceled canceling deploying finished initializing line others outside paraver "
    "scheduled tau unassigned "
    // PAPI's presets and components, perf's events, and the usual native counters.
    "alignment appio arith avx bad bound bpf br branch branches brn bru btac ca cache cached caches cas ccy cgroup "
    "clk cln clock clocks cn conditional coretemp correctly cpi cs csr cyc cycle cycles dca dcache dch dcm dcr dcw "
    "demand dm double dp dram dtlb emulation fad fal fault faults fdv floating fma fml fnv fp fpu frontend fsq ful "
    "fxu hit hits hw hwmon ica icache icc ich icm icr icw icy idl im imc inblock infiniband ins inst instructions "
    "int integer intensity inv ipc issued itlb itv ld ldm lines llc lmsensors loads lookaside lst lsu maxrss mem "
    "memory migrations minflt misp mispredicted mispredictions miss misses msp net nivcsw ntk nvcsw nvml "
    "operational ops oublock packed page pages papi perf point powercap prc precision predicted prefetch prefetches "
    "prf rapl rcy rd rdtsc references res resource retired retiring ru scalar scy sd shr slots smi snp sp "
    "speculation sr sse stall stalled stalls stime stl stm store stores suc sw switch switches syc taken tca tch "
    "tcm tcr tcw tkn tl tlb topdown tot translation ucn unc unconditional uncore unhalted uops utime vec vector "
    "vectorization volume wcy wr "
    // Processors, power and GPUs, as NVML, nvidia-smi, DCGM, ROCm SMI, LIKWID and turbostat name them.
    "applications bar blade bw bzy consumption core cores corrected cpu cpus dbe dcgm dec decoder dev draw ecc enc "
    "encoder energy enforced engine epyc fan fb fi freq gen gr graphics gtemp intel jpg management mclk meter "
    "monitor mtemp numa nvlink ofa package pci pcie pckg pclk pipe pkg power pp processor processors prof pstate "
    "psys pviol pwr ram reasons replay rx rxpci sbe slowdown sm socket temp temperature tensor thermal throttle tmp "
    "tsc tviol tx txpci uncorrected video violation volatile voltage xeon xid "
    // The operating system, as Slurm, sysstat, Prometheus and ClusterCockpit name it.
    "aqu areq asmf asmok asmrq atmptf await badcall bat bdscd big blg bread brk bwrtn cap coll commit cswch "
    "dentunusd dfr disk dkb dropd dtps eno enp ens err estres eth fch filesystem fio flw fmem frag fragcr fragcrt "
    "fragf fragok framerr fs fsused fwddgm getatt gnice guest hugused iadrer iadrerr iadrmk iadrmkr ib idel idgm "
    "idgmer idgmerr idisc idstunr idtunr iech iechr ierr iface ifree ifutil igmbq igmbr igmbrd ihdrer ihdrerr "
    "imcpck imsg inbad inbsol inode inort intr iowait ip iparmpb ipck iprmpb irec iredir irq irtad irtsol iseg "
    "isegerr isrcq itm itmex itmr itrpck iukwnp iukwnpr iused iwi kbactive kbanonpg kbavail kbbuffers kbcached "
    "kbcommit kbdirty kbhugfree kbhugrsvd kbhugsurp kbhugused kbinact kbkstack kbmemfree kbmemused kbpgtbl kbshmem "
    "kbslab kbswpcad kbswpfree kbswpused kbvmused ldavg len lim lo loc lustre majflt maxpower mbfsfree mbfsused mce "
    "mcp memused mis network nfs nice nmi noport nr nvme oadrmk oadrmkr odgm odisc odstunr odtunr oech oechr oerr "
    "ogmbr ogmbrd omcpck omsg onbad onbsol onort oparmpb opck oprmpb oredir orq orsts ortsol oseg osrcq otm otmex "
    "otmr ovrun packet packets passive pgdem pgfree pgpgin pgpgout pgprom pgscand pgscank pgsteal pkts plist pmi "
    "port proc prtyerr pswpin pswpout pty rawsck rcv rcvin resident retrans retrseg rkb rps rss rtps rtr runq rxcmp "
    "rxdrop rxerr rxf rxfifo rxfram rxkb rxmcst rxpck rxw saccess scall sck scpu sda sdb sdc sdd sgetatt sio smem "
    "soft softirq spu squeezd sread steal swap swpcad swpused swrite sz tcp tcpsck thr totsck tps transmit trm tty "
    "tw txcarr txcmp txdrop txerr txf txfifo txkb txpck txw udp udpsck ufsused up usr vm vmeff wkb wtps xmit xmtin ";
// clang-format on

} // namespace froom::operators::anonymizing
