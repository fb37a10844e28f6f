#include "unify/match_subjects.hpp"

#include "model/hosts.hpp"
#include "model/text.hpp"
#include "unify/region_names.hpp"

namespace froom::unify {
namespace {

Words words_of(const Strings& strings, Ref<String> ref) {
    return ref.defined() ? Words(strings[ref]) : std::nullopt;
}

Ref<String> string_of(Strings& strings, const Words& words) {
    return words ? strings.intern(*words) : Ref<String>();
}

std::string domain_of(const HostSubject::Content& host) {
    const std::string name = host.name.value_or("");
    return host.is_host ? lower_case(name.substr(short_host_name(name).size())) : "";
}

} // namespace

std::uint64_t RegionSubject::name_hash(std::uint32_t id) const {
    const Region& region = definitions_.regions.rows[id];
    const NormalName normal = normalise(definitions_.strings[region.name], definitions_.strings[region.canonical_name]);
    return digest_of(region.paradigm, region.role, fortran_form(normal.name)).low;
}

RegionSubject::Content RegionSubject::content(std::uint32_t id) const {
    Region region = definitions_.regions.rows[id];
    const auto take = [&](Ref<String>& ref) { return words_of(definitions_.strings, std::exchange(ref, {})); };
    return {take(region.name), take(region.canonical_name), take(region.description), take(region.file), region};
}

void RegionSubject::replace(std::uint32_t id, const Content& content) {
    Region& region = definitions_.regions.rows[id] = content.numbers;
    region.name = string_of(definitions_.strings, content.name);
    region.canonical_name = string_of(definitions_.strings, content.canonical_name);
    region.description = string_of(definitions_.strings, content.description);
    region.file = string_of(definitions_.strings, content.file);
}

std::vector<RegionSubject::Sorted> RegionSubject::sort_out(const std::vector<const Content*>& contents) {
    const bool any_fortran = std::any_of(contents.begin(), contents.end(), [](const Content* content) {
        return is_fortran_source(content->file.value_or(""));
    });
    std::vector<Sorted> sorted;
    for (const Content* content : contents) {
        const Region& region = content->numbers;
        const std::string file = content->file.value_or("");
        const std::string canonical = content->canonical_name.value_or("");
        NormalName normal = normalise(content->name.value_or(""), canonical);
        // A region with no file may be Fortran if one of its name is.
        const bool fortran = file.empty() ? any_fortran : is_fortran_source(file);
        sorted.push_back(
            {to_bytes(std::tuple(region.paradigm, region.role, fortran ? fortran_form(normal.name) : normal.name)),
             std::move(normal.signature), file, canonical, region.begin_line != 0 ? region.begin_line : normal.line});
    }
    return sorted;
}

Described RegionSubject::describe(const Content& content, std::uint32_t input) {
    return {input, content.name.value_or(""), content.file.value_or(""), content.numbers.begin_line};
}

std::string RegionSubject::reason(const Content& joined, const Content& kept) {
    const Region& a = joined.numbers;
    const Region& b = kept.numbers;
    const bool one_has_no_file = joined.file.value_or("").empty() != kept.file.value_or("").empty();
    const std::array<std::pair<bool, const char*>, 7> differences{{
        {joined.name != kept.name, "name spelled differently"},
        {joined.name == kept.name && joined.canonical_name != kept.canonical_name, "other canonical name"},
        {one_has_no_file, "one has no source file"},
        {!one_has_no_file && joined.file != kept.file, "other source folder"},
        {a.begin_line != b.begin_line || a.end_line != b.end_line, "lines moved"},
        {joined.description != kept.description, "other description"},
        {a.flags != b.flags, "other flags"},
    }};
    std::string text;
    for (const auto& [differs, phrase] : differences) {
        text.append(differs && !text.empty() ? " + " : "").append(differs ? phrase : "");
    }
    return text;
}

HostSubject::HostSubject(Definitions& definitions) : definitions_(definitions), contents_(definitions.nodes.size()) {
    for (std::size_t id = 0; id < contents_.size(); ++id) {
        const SystemTreeNode& node = definitions.nodes.rows[id];
        const Content parent = node.parent.defined() ? contents_[node.parent.id] : Content();
        const std::string class_name(definitions.strings[node.class_name]);
        const std::string name(definitions.strings[node.name]);
        Content& content = contents_[id];
        content.name = words_of(definitions.strings, node.name);
        const std::string lower_class = lower_case(class_name);
        for (const char* word : {"node", "host", "machine"}) {
            content.is_host = content.is_host || lower_class.find(word) != std::string::npos;
        }
        content.parent_domain = domain_of(parent);
        content.path = digest_of(parent.path, class_name, name, node.twin);
        content.short_path =
            digest_of(parent.short_path, class_name, content.is_host ? short_host_name(name) : name, node.twin);
    }
}

void HostSubject::replace(std::uint32_t id, const Content& content) {
    definitions_.nodes.rows[id].name = string_of(definitions_.strings, content.name);
}

std::vector<HostSubject::Sorted> HostSubject::sort_out(const std::vector<const Content*>& contents) {
    std::vector<Sorted> sorted;
    sorted.reserve(contents.size());
    for (const Content* host : contents) {
        // The domains of the host and of its parent each must agree or be absent, as a signature and a file must.
        sorted.push_back({to_bytes(host->short_path), domain_of(*host), host->parent_domain, host->name.value_or("")});
    }
    return sorted;
}

Described HostSubject::describe(const Content& content, std::uint32_t input) {
    return {input, content.name.value_or(""), "", 0};
}

std::string HostSubject::reason(const Content& joined, const Content& kept) {
    return joined.name == kept.name ? "" : "another name of the same host";
}

} // namespace froom::unify
