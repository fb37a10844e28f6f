#include "parallel/threads.hpp"

#include "parallel/transport.hpp"

#include <pthread.h>

#include <future>
#include <list>
#include <utility>

namespace froom::parallel {
namespace {

/// Joins when it goes. A std::thread would get a stack of only 2 MiB under `ulimit -s unlimited`, which is usual on
/// clusters, and a huge one under a huge limit.
class RankThread {
public:
    explicit RankThread(std::function<void()> body) : body_(std::move(body)) {
        constexpr std::size_t stack_size = std::size_t{8} << 20U;
        const auto enter = [](void* self) noexcept -> void* {
            static_cast<RankThread*>(self)->body_();
            return nullptr;
        };
        pthread_attr_t attributes;
        ::pthread_attr_init(&attributes);
        ::pthread_attr_setstacksize(&attributes, stack_size);
        started_ = ::pthread_create(&thread_, &attributes, enter, this) == 0;
        ::pthread_attr_destroy(&attributes);
    }
    RankThread(const RankThread&) = delete;
    RankThread& operator=(const RankThread&) = delete;
    ~RankThread() {
        if (started_) {
            ::pthread_join(thread_, nullptr);
        }
    }

    [[nodiscard]] bool started() const { return started_; }

private:
    std::function<void()> body_;
    pthread_t thread_{};
    bool started_ = false;
};

} // namespace

void run_on_threads(int threads, const std::function<void(World&)>& work, Processes* processes) {
    std::vector<std::unique_ptr<World>> worlds;
    const auto run_rank = [&](World& world) { world.together([&] { work(world); }); };

    std::list<RankThread> others;
    std::promise<int> usable; // if it goes unset, the others wake with an error and end
    const std::shared_future<int> count = usable.get_future();
    int running = 1;
    for (; running < threads; ++running) {
        const auto body = [&, count, thread = running] {
            try {
                if (thread < count.get()) {
                    run_rank(*worlds[static_cast<std::size_t>(thread)]);
                }
            } catch (const std::exception&) {
                return; // the calling thread throws the same
            }
        };
        if (!others.emplace_back(body).started()) {
            break;
        }
    }
    running = processes != nullptr ? processes->minimum(running) : running;
    for (auto& transport : Transport::for_threads(processes, running)) {
        worlds.push_back(std::make_unique<World>(std::move(transport)));
    }
    usable.set_value(running);
    run_rank(*worlds.front());
}

} // namespace froom::parallel
