#pragma once

#include "analysis/loops/call_log.hpp"

namespace froom::sinks::skeleton {

/// The C statement that makes a call with the arguments in `a`. Empty for one that neither communicates nor waits.
std::string statement_of(const analysis::loops::LoggedCall& call, const analysis::loops::CallName& name,
                         std::size_t completions);

/// Whether a collective's buffers hold its count once for each member.
bool counts_for_each(OTF2_CollectiveOp op);

} // namespace froom::sinks::skeleton
