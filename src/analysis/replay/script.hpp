#pragma once

// A run's calls in a form that a program can make again.

#include "analysis/loops/loops.hpp"

#include <set>

namespace froom::analysis::replay {

using loops::CallLog;
using loops::CallName;
using loops::LoggedCall;
using loops::Node;

/// Throws the Error that says why there can be no skeleton.
[[noreturn]] void refuse(const std::string& reason);

/// The calls of all ranks of a run, on the root. A player is a position in the model's ranks.
///
/// In its logs, `comm` is a position in `comms`, peers are ranks of that or `undefined32`, and a request without a
/// completion is one that is freed.
class Script {
public:
    /// Collective. Only the root's may be used. `found` must outlive this.
    Script(Context context, const loops::Loops& found);
    Script(const Script&) = delete;
    Script& operator=(const Script&) = delete;
    ~Script() = default;

    struct Communicator {
        Ref<Comm> id;
        /// By their rank in it; empty for MPI_COMM_SELF.
        std::vector<std::uint32_t> players;
        std::map<std::uint32_t, std::uint32_t> rank_of;

        [[nodiscard]] std::uint32_t size() const { return std::max(static_cast<std::uint32_t>(players.size()), 1U); }
        [[nodiscard]] std::uint32_t rank(std::uint32_t player) const {
            return players.empty() ? 0 : rank_of.at(player);
        }
        [[nodiscard]] std::uint32_t player(std::uint32_t self, std::uint32_t peer) const {
            return players.empty() ? self : players[peer];
        }
    };

    /// "MPI_Recv, call 17 of rank 3,"
    [[nodiscard]] std::string place(std::uint32_t player, std::uint64_t call) const;
    [[nodiscard]] const CallName& name_of(const LoggedCall& call) const { return vocabulary.names[call.name]; }
    /// A receive of which the trace has only the post.
    static bool is_unnamed(const LoggedCall& call) { return call.receives && call.comm == undefined32; }

    Findings& findings;
    const loops::Vocabulary& vocabulary;
    const loops::Model* model = nullptr;
    /// By player.
    std::vector<CallLog> logs;
    std::vector<Communicator> comms;

private:
    void choose_model(const loops::Loops& found);
    void gather_logs(parallel::World& world, const loops::Loops& found);
    std::uint32_t comm_of(const loops::Loops& found, std::uint32_t player, std::uint64_t at);
    void correct_communicators(const loops::Loops& found);
    void translate(const loops::Loops& found, std::uint32_t player);
    void infer_completions(std::uint32_t player);

    io::ScratchArray<LoggedCall> store_{std::size_t{32} << 20U};
    std::map<std::uint32_t, std::uint32_t> comm_positions_;
};

} // namespace froom::analysis::replay
