#include "sources/paje/containers.hpp"

#include "model/text.hpp"

#include <re2/re2.h>

namespace froom::sources::paje {
namespace {

bool is_host(const Containers::Container& container) {
    return lower_case(container.type) == "host";
}

/// StarPU names a worker after its device, behind the MPI rank if there is one.
OTF2_LocationType location_type_of(const Containers::Container& container) {
    static const RE2 device(R"(^(?:\d+_)?(?:CUDA|HIP|OPENCL) ?\d)");
    return container.type == "Worker" && RE2::PartialMatch(container.name, device)
               ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM
               : OTF2_LOCATION_TYPE_CPU_THREAD;
}

} // namespace

Containers::Containers(logs::LogBuilder& log) : log_(log) {
    names_.add("0", "/", &add("Root", "", nullptr));
}

Containers::Container& Containers::add(std::string_view name, std::string_view type, Container* parent) {
    Container& container =
        containers_.emplace_back(Container{containers_.size(), std::string(name), std::string(type), parent});
    if (parent != nullptr) {
        parent->children.push_back(&container);
    }
    return container;
}

void Containers::create(std::string_view alias, std::string_view name, const EntityType& type,
                        std::string_view parent) {
    // In a file that is not sorted, a container may be used before it is created.
    Container* const* known = names_.find(alias.empty() ? name : alias);
    Container* container = known != nullptr && (*known)->id != 0 && (*known)->type.empty() ? *known : nullptr;
    if (container == nullptr) {
        container = &add(name, type.name, &(*this)[parent]);
    }
    container->name = name;
    container->type = type.name;
    names_.add(alias, name, container);
}

Containers::Container& Containers::operator[](std::string_view reference) {
    if (Container* const* known = names_.find(reference)) {
        return **known;
    }
    log_.count(Severity::warning, "containers that are used before they are created, put beneath the root");
    Container& container = add(reference, "", &containers_.front());
    names_.add("", reference, &container);
    return container;
}

std::vector<logs::TrackId> Containers::destroy(Container& container) {
    std::vector<logs::TrackId> tracks;
    for (std::vector<Container*> left{&container}; !left.empty();) {
        Container& next = *left.back();
        left.pop_back();
        if (!std::exchange(next.destroyed, true)) {
            left.insert(left.end(), next.children.begin(), next.children.end());
            for (const auto& [type, track] : next.states) {
                tracks.push_back(track);
            }
        }
    }
    return tracks;
}

logs::TrackId Containers::add_track(Container& container, std::string name, OTF2_LocationType type,
                                    std::int64_t index) {
    if (!container.process) {
        container.process = log_.tree.add(logs::Process{"", {}, {static_cast<std::int64_t>(container.id)}});
    }
    return log_.tree.add(logs::Track{*container.process, std::move(name), type, {index}});
}

logs::TrackId Containers::main_track(Container& container) {
    if (!container.main) {
        container.main = add_track(container, container.name, location_type_of(container), 0);
    }
    return *container.main;
}

logs::TrackId Containers::state_track(Container& container, const EntityType& type) {
    if (const auto found = container.states.find(type.id); found != container.states.end()) {
        return found->second;
    }
    const logs::TrackId track =
        container.states.empty()
            ? main_track(container)
            : add_track(container, fmt::format("{} ({})", container.name, type.name), location_type_of(container), 1);
    return container.states[type.id] = track;
}

logs::TrackId Containers::variable_track(Container& container) {
    if (!container.variables) {
        container.variables = add_track(container, container.name + " (variables)", OTF2_LOCATION_TYPE_METRIC, 2);
    }
    return *container.variables;
}

void Containers::finish(const std::string& label) {
    const bool names_hosts = std::any_of(containers_.begin(), containers_.end(), is_host);
    // For each container, its own node or else the one that it lies in.
    std::vector<Ref<SystemTreeNode>> nodes;
    for (const Container& container : containers_) {
        if (container.parent == nullptr) {
            nodes.push_back(names_hosts ? log_.catalog.root() : log_.tree.unknown_host(label));
        } else if (is_host(container) || !container.children.empty()) {
            nodes.push_back(log_.catalog.add_node(container.name, is_host(container) ? "node" : container.type,
                                                  nodes[container.parent->id]));
        } else {
            nodes.push_back(nodes[container.parent->id]);
        }
        if (container.process) {
            log_.tree[*container.process].name = container.name;
            log_.tree[*container.process].node = nodes.back();
        }
    }
}

} // namespace froom::sources::paje
