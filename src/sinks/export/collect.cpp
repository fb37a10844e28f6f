#include "sinks/export/collect.hpp"

#include "analysis/messages.hpp"
#include "analysis/profile.hpp"
#include "io/external_sort.hpp"

namespace froom::sinks::data {
namespace {

/// Null if the table is not wanted.
Rows* rows_of(Collected& collected, TableId id) {
    const auto found = collected.tables.find(id);
    return found == collected.tables.end() ? nullptr : &found->second;
}

template <class Row>
void add_definitions(Rows* rows, const std::vector<Row>& list) {
    for (std::size_t at = 0; rows != nullptr && at < list.size(); ++at) {
        rows->add(0, list[at]);
    }
}

/// Sums the profile, and lists the calls if there is a table for them. A row is made when its call opens, which puts
/// the outer one first, and gets its end later.
struct CallRecorder : analysis::Profile {
    void opened(const analysis::Call& call) {
        Profile::opened(call);
        if (rows != nullptr) {
            handles.push_back(rows->add(location.id, CallRow()));
        }
    }

    void closed(const analysis::Call& call) {
        Profile::closed(call);
        if (rows != nullptr) {
            rows->replace(handles.back(), CallRow{call.start, call.end, call.depth, call.region, location});
            handles.pop_back();
        }
    }

    Rows* rows = nullptr;
    Ref<Location> location;
    std::vector<std::uint64_t> handles;
};

/// Makes the rows that follow from one stream alone, and feeds the pairing of messages if there is one.
class StreamCollector final : public EventSink {
public:
    StreamCollector(Collected& collected, const Catalog& catalog, const std::vector<Ref<Region>>& context_regions,
                    analysis::MessagePairing* pairing)
        : catalog_(catalog), tracker_(context_regions, recorder_), profile_(rows_of(collected, TableId::profile)),
          samples_(rows_of(collected, TableId::samples)), pairing_(pairing) {
        recorder_.rows = rows_of(collected, TableId::calls);
    }

    void read(const Stream& stream, const std::string& label, Pass& pass) {
        recorder_.location = stream.location;
        position_ = 0;
        stream.events->read(*this, pass);
        const analysis::CallFlaws flaws = tracker_.finish();
        if (profile_ != nullptr || recorder_.rows != nullptr) {
            flaws.report(pass.findings, label);
        }
        for (const analysis::RegionTotals& totals : recorder_.take()) {
            if (profile_ != nullptr) {
                profile_->add(stream.location.id, ProfileRow{stream.location, totals.region, totals.visits,
                                                             totals.inclusive, totals.exclusive});
            }
        }
        pass.findings.count(Severity::warning, label, "metric values of no defined member or no number, left out",
                            std::exchange(unusable_values_, 0));
        pass.findings.count(Severity::notice, label, "metric values of more than 53 bits, rounded",
                            std::exchange(rounded_values_, 0));
        pass.findings.count(Severity::notice, label, "call stack samples, which are no calls and are not exported",
                            std::exchange(stack_samples_, 0));
    }

    void put(Event& event) override {
        first_time_ = std::min(first_time_, event.time);
        tracker_.add(event);
        if (!is_on_region(event.type)) {
            put_other(event);
        }
        ++position_;
    }

    void put_run(std::span<RegionEvent> run) override {
        first_time_ = std::min(first_time_, run.front().time);
        for (const RegionEvent& event : run) {
            tracker_.add(event);
        }
        position_ += run.size();
    }

    /// Of all streams read.
    [[nodiscard]] Ticks first_time() const { return first_time_; }

private:
    void put_other(const Event& event) {
        if (event.type == EventType::Metric && samples_ != nullptr) {
            add_samples(event);
        } else if (pairing_ != nullptr && analysis::MessagePairing::wants(event.type)) {
            pairing_->add(recorder_.location, position_, event);
        } else if (event.type == EventType::CallingContextSample) {
            ++stack_samples_;
        }
    }

    void add_samples(const Event& event) {
        const Ref<Metric> metric = event.ref<Metric>();
        std::uint32_t member = metric.defined() ? catalog_.first_metric.at(metric.id) : 0;
        const std::uint32_t end = metric.defined() ? catalog_.first_metric.at(metric.id + 1) : 0;
        for (const Value& value : event.values) {
            if (const auto number = value.number(); number && member < end) {
                const Catalog::Scale scale = catalog_.scales[member];
                samples_->add(recorder_.location.id, SampleRow{event.time, recorder_.location, member,
                                                               *number * scale.factor / scale.divisor});
                rounded_values_ += is_exact(value, *number) ? 0U : 1U;
            } else {
                ++unusable_values_;
            }
            ++member;
        }
    }

    static bool is_exact(const Value& value, double number) {
        if (value.type == OTF2_TYPE_INT64) {
            return static_cast<Wide>(number) == static_cast<std::int64_t>(value.bits);
        }
        return value.type != OTF2_TYPE_UINT64 || static_cast<Wide>(number) == value.bits;
    }

    const Catalog& catalog_;
    CallRecorder recorder_;
    analysis::CallTracker<CallRecorder> tracker_;
    Rows* profile_;
    Rows* samples_;
    analysis::MessagePairing* pairing_;
    Ticks first_time_ = undefined64;
    std::uint64_t position_ = 0;
    std::uint64_t unusable_values_ = 0;
    std::uint64_t rounded_values_ = 0;
    std::uint64_t stack_samples_ = 0;
};

/// Makes the rows of the messages and of the matrix. It relies on the order in which the pairing visits.
class MessageCollector {
public:
    explicit MessageCollector(Collected& collected)
        : messages_(rows_of(collected, TableId::messages)), matrix_(rows_of(collected, TableId::matrix)) {}

    void add(const analysis::Message& message) {
        const auto& send = message.send;
        const auto& receive = message.receive;
        if (send && message.receiver.defined()) {
            add_to_matrix(message);
        } else if (send) {
            ++left_out_[{send->location, "sends to no location, left out"}];
            return;
        }
        if (messages_ == nullptr) {
            return;
        }
        if (send && receive) {
            by_time_.add({message.sender, send->position,
                          MessageRow{send->location, receive->location, send->time, receive->time, send->bytes,
                                     message.comm, message.tag}});
        } else if (send) {
            ++left_out_[{send->location, "sends without a receive, left out of the messages"}];
        } else {
            ++left_out_[{receive->location, "receives without a send, left out of the messages"}];
        }
    }

    void finish(Context context, const Catalog& catalog, const std::vector<std::string>& labels) {
        finish_cell();
        for (std::uint64_t done = 1; const auto message = by_time_.next(); ++done) {
            messages_->add(message->member.id, message->row);
            if (done % chunk_rows == 0) {
                context.world.poll();
            }
        }
        for (const auto& [what, count] : left_out_) {
            const std::string& label = labels.at(catalog.locations.at(what.first.id).input);
            context.findings.count(Severity::warning, label, what.second, count);
        }
    }

private:
    struct Sent {
        Ref<Location> member;
        std::uint64_t position = 0;
        MessageRow row;

        [[nodiscard]] auto order() const { return std::tie(member.id, row.send_time, row.sender.id, position); }
        bool operator<(const Sent& other) const { return order() < other.order(); }
    };

    void add_to_matrix(const analysis::Message& message) {
        if (cell_.sender != message.sender || cell_.receiver != message.receiver) {
            finish_cell();
            cell_ = {message.sender, message.receiver};
        }
        ++cell_.messages;
        cell_.bytes += std::min(message.send->bytes, undefined64 - cell_.bytes);
        cell_.matched += message.receive ? 1U : 0U;
    }

    void finish_cell() {
        if (matrix_ != nullptr && cell_.messages != 0) {
            matrix_->add(cell_.sender.id, cell_);
        }
    }

    Rows* messages_;
    Rows* matrix_;
    MatrixRow cell_;
    io::ExternalSort<Sent> by_time_;
    std::map<std::pair<Ref<Location>, std::string_view>, std::uint64_t> left_out_;
};

void collect_events(Context context, const Trace& trace, const Catalog& catalog, Collected& collected) {
    const auto context_regions = analysis::share_context_regions(context.world, trace);
    analysis::Communicators communicators;
    std::optional<analysis::MessagePairing> pairing;
    if (collected.tables.contains(TableId::messages) || collected.tables.contains(TableId::matrix)) {
        communicators = analysis::Communicators::share(context.world, trace);
        pairing.emplace(context.world, communicators);
    }
    StreamCollector collector(collected, catalog, context_regions, pairing ? &*pairing : nullptr);
    Pass pass = context.world.pass();
    for (const Stream& stream : trace.streams) {
        collector.read(stream, trace.labels.at(index_of(stream.input)), pass);
        pass.advance(0);
    }
    context.findings.merge(pass.findings);
    const Ticks first = context.world.all_reduce(collector.first_time(), [](Ticks& a, Ticks b) { a = std::min(a, b); });
    collected.origin = first == undefined64 ? std::nullopt : std::optional(first);
    if (pairing) {
        MessageCollector messages(collected);
        pairing->pair([&](const analysis::Message& message) { messages.add(message); });
        pairing.reset();
        messages.finish(context, catalog, trace.labels);
    }
}

} // namespace

Collected collect(Context context, const Trace& trace, const Catalog& catalog, const std::vector<TableId>& wanted) {
    Collected collected;
    for (const TableId id : wanted) {
        collected.tables.try_emplace(id, schema_of(id));
    }
    if (context.world.is_root()) {
        add_definitions(rows_of(collected, TableId::locations), catalog.locations);
        add_definitions(rows_of(collected, TableId::regions), catalog.regions);
        add_definitions(rows_of(collected, TableId::communicators), catalog.communicators);
        add_definitions(rows_of(collected, TableId::metrics), catalog.metrics);
    }
    if (std::any_of(wanted.begin(), wanted.end(), [](TableId id) { return id >= TableId::calls; })) {
        collect_events(context, trace, catalog, collected);
    }
    return collected;
}

} // namespace froom::sinks::data
