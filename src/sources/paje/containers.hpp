#pragma once

#include "sources/log/log_builder.hpp"
#include "sources/paje/header.hpp"

namespace froom::sources::paje {

/// Things that lines refer to by their alias or else by their name.
template <class T>
class Names {
public:
    void add(std::string_view alias, std::string_view name, T thing) {
        by_name_[std::string(name)] = thing;
        by_alias_[std::string(alias.empty() ? name : alias)] = thing;
    }
    [[nodiscard]] const T* find(std::string_view reference) const {
        for (const auto* map : {&by_alias_, &by_name_}) {
            if (const auto found = map->find(reference); found != map->end()) {
                return &found->second;
            }
        }
        return nullptr;
    }

private:
    std::map<std::string, T, std::less<>> by_alias_;
    std::map<std::string, T, std::less<>> by_name_;
};

struct EntityType {
    std::size_t id = 0;
    std::string name;
    Names<std::string> values;
};

/// The tree of containers. One with children becomes a system tree node, and one with events a location group.
class Containers {
public:
    struct Container {
        std::size_t id = 0;
        std::string name;
        std::string type;
        /// Null for the root. It was created before its children.
        Container* parent = nullptr;
        std::vector<Container*> children;
        std::optional<logs::ProcessId> process;
        std::optional<logs::TrackId> main;
        std::optional<logs::TrackId> variables;
        /// By the id of the type.
        std::map<std::size_t, logs::TrackId> states;
        bool destroyed = false;
    };

    explicit Containers(logs::LogBuilder& log);

    void create(std::string_view alias, std::string_view name, const EntityType& type, std::string_view parent);
    /// One that was never created is made beneath the root, and counted.
    Container& operator[](std::string_view reference);
    /// Marks a container and all within it as destroyed, and gives the tracks of their states.
    static std::vector<logs::TrackId> destroy(Container& container);

    /// For events, links and the first type of state.
    logs::TrackId main_track(Container& container);
    logs::TrackId state_track(Container& container, const EntityType& type);
    logs::TrackId variable_track(Container& container);

    /// Defines the system tree.
    void finish(const std::string& label);

private:
    Container& add(std::string_view name, std::string_view type, Container* parent);
    logs::TrackId add_track(Container& container, std::string name, OTF2_LocationType type, std::int64_t index);

    logs::LogBuilder& log_;
    std::deque<Container> containers_;
    Names<Container*> names_;
};

} // namespace froom::sources::paje
