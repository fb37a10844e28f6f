#pragma once

#include "model/definitions.hpp"

namespace froom {

/// A host name up to its first dot, in lower case. An IP address stays whole.
std::string short_host_name(std::string_view name);

/// Whether two names can mean one host: they are equal but for case, or one goes on where the other ends, at a dot.
bool same_host(std::string_view a, std::string_view b);

/// For each system tree node, the host that it lies on: the nearest node, from itself upwards, that has the class
/// "node" or the domain SHARED_MEMORY. Where there is none, the node itself.
std::vector<Ref<SystemTreeNode>> hosts_of_nodes(const Definitions& definitions);

/// A log that names no host hangs on a node whose name begins so.
inline constexpr std::string_view unknown_host_prefix = "host of ";
/// False for such a node, several of which may be one host, and for UNDEFINED.
bool is_named_host(const Definitions& definitions, Ref<SystemTreeNode> host);

/// For each location, its host; UNDEFINED if it hangs nowhere.
std::vector<Ref<SystemTreeNode>> hosts_of_locations(const Definitions& definitions);

} // namespace froom
