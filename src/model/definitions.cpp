#include "model/definitions.hpp"

namespace froom {

std::size_t Definitions::count(Kind kind) const {
    std::size_t found = strings.size();
    for_each_table(*this, [&]<class T>(const Table<T>& table) {
        if constexpr (HasId<T>) {
            found = T::kind == kind ? table.size() : found;
        }
    });
    return found;
}

std::array<std::uint64_t, all_kinds> Definitions::counts() const {
    std::array<std::uint64_t, all_kinds> all{};
    for (std::size_t kind = 0; kind < all_kinds; ++kind) {
        all[kind] = count(static_cast<Kind>(kind));
    }
    return all;
}

Bytes Definitions::pack() const {
    Bytes bytes = to_bytes(std::tie(clock, strings));
    for_each_table(*this, [&](const auto& table) { serial::write(bytes, table); });
    return bytes;
}

Definitions Definitions::unpack(std::string_view bytes) {
    Definitions definitions;
    serial::read(bytes, definitions.clock);
    serial::read(bytes, definitions.strings);
    for_each_table(definitions, [&](auto& table) { serial::read(bytes, table); });
    return definitions;
}

} // namespace froom
