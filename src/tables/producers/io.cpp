#include "tables/collection.hpp"
#include "tables/enum_names.hpp"
#include "tables/pending_rows.hpp"

namespace froom::tables {
namespace {

struct IoRow {
    Ticks start = 0, end = 0;
    Ref<Location> location;
    Ref<IoHandle> file, paradigm;
    std::uint64_t bytes_requested = 0, bytes = 0;
    std::uint32_t operation = 0, completed = 0;
};

std::string file_of_handle(const Definitions& definitions, Ref<IoHandle> ref) {
    const IoHandle* handle = definitions.io_handles.find(ref);
    return name_of_value(definitions,
                         handle != nullptr && handle->file.defined() ? Value::of(handle->file) : Value::of(ref));
}

std::string_view paradigm_of_handle(const Definitions& definitions, Ref<IoHandle> ref) {
    const IoHandle* handle = definitions.io_handles.find(ref);
    const IoParadigm* paradigm = handle == nullptr ? nullptr : definitions.io_paradigms.find(handle->paradigm);
    return paradigm == nullptr ? "" : definitions.strings[paradigm->identification];
}

class IoLister final : public Producer {
public:
    explicit IoLister(Collection& collection) : collection_(collection), pending_(*collection.rows<IoRow>()) {}

    void event(Event& event, const EventPlace& place) override {
        const bool completes = event.type == EventType::IoOperationComplete;
        if (event.type == EventType::IoOperationBegin) {
            const auto handle = event.ref<IoHandle>();
            pending_.begin(key_of(event),
                           {event.time, event.time, place.on(), handle, handle, known(event[Field::bytes_request]), 0,
                            static_cast<std::uint32_t>(event[Field::mode]), 0});
        } else if (completes || event.type == EventType::IoOperationCancelled) {
            const bool has_begun = pending_.complete(key_of(event), [&](IoRow& row) {
                row.end = event.time;
                row.bytes = completes ? known(event[Field::bytes_result]) : 0;
                row.completed = completes ? 1 : 0;
            });
            unbegun_ += has_begun ? 0U : 1U;
        }
    }

    void end(const EventPlace& place) override {
        Findings& findings = collection_.context.findings;
        const std::string& label = collection_.label_of(place.on());
        findings.count(Severity::notice, label, "I/O operations that their location does not complete", pending_.end());
        findings.count(Severity::warning, label, "ends of I/O operations that their location did not begin, left out",
                       std::exchange(unbegun_, 0));
    }

private:
    static PendingRows<IoRow>::Key key_of(const Event& event) {
        return {event[Field::handle], event[Field::matching_id]};
    }
    /// A call that fails records -1.
    static std::uint64_t known(std::uint64_t bytes) { return bytes == undefined64 ? 0 : bytes; }

    Collection& collection_;
    PendingRows<IoRow> pending_;
    std::uint64_t unbegun_ = 0;
};

} // namespace

// clang-format off
Schema io_table() {
    using Row = IoRow;
    return {"io", "I/O operation", "Each read, write and flush, by location and start",
            typeid(Row), sizeof(Row), observe<IoLister>, {
        FROOM_COLUMN(start, time, "When it began"),
        FROOM_COLUMN(end, time, "When it completed or was cancelled; otherwise its start"),
        FROOM_COLUMN(location, location, "Where it began"),
        FROOM_WORDS(operation, io_mode_name, "read, write or flush"),
        FROOM_NAMES(file, file_of_handle, "The file's name, or that of a handle without a file"),
        FROOM_NAMES(paradigm, paradigm_of_handle, "The interface, such as POSIX or MPI-IO"),
        FROOM_COLUMN(bytes_requested, bytes, "What was asked for; 0 if that is unknown"),
        FROOM_COLUMN(bytes, bytes, "What was moved; 0 if that is unknown"),
        FROOM_COLUMN(completed, number, "1 if it completed, else 0")}};
}
// clang-format on

} // namespace froom::tables
