#pragma once

namespace froom::parallel {

/// From here to the end of the outermost `World::together`, this rank takes no request to stop. For the point after
/// which a job's output appears whatever happens, so that it is not reported as removed.
void ignore_stop_requests();

} // namespace froom::parallel
