#pragma once

#include "analysis/calls.hpp"
#include "tables/catalog.hpp"
#include "tables/rows.hpp"

#include <deque>

namespace froom::tables {

/// Makes rows from the events of one location after another.
class Producer : public Interface {
public:
    virtual void begin(const Stream& /*stream*/) {}
    virtual void opened(const analysis::Call& /*call*/) {}
    virtual void ran(Ref<Region> /*region*/, Ticks /*from*/, Ticks /*to*/) {}
    virtual void closed(const analysis::Call& /*call*/) {}
    /// Any event but an Enter or a Leave.
    virtual void other(const Event& /*event*/, std::uint64_t /*position*/) {}
    virtual void end(Findings& /*findings*/, const std::string& /*label*/) {}
    /// Collective, after the last location.
    virtual void finish() {}
};

/// Some tables of one trace. All their producers share one pass over the events.
class Collection {
public:
    /// Collective: makes the rows. `source` must outlive this.
    Collection(Context shared, const Trace& source, const std::vector<const Schema*>& wanted);

    /// Null if the table is not wanted.
    template <class Row>
    Rows* rows() {
        const auto found = std::find_if(tables.begin(), tables.end(),
                                        [](const Rows& table) { return table.schema().row_type == typeid(Row); });
        return found == tables.end() ? nullptr : &*found;
    }
    /// The root's list becomes the table, if that is wanted.
    template <class Row>
    void fill(const std::vector<Row>& list) {
        if (Rows* table = rows<Row>(); table != nullptr && context.world.is_root()) {
            std::for_each(list.begin(), list.end(), [&](const Row& row) { table->add(0, row); });
        }
    }
    /// On the root: the cell for a text.
    Ref<String> text(std::string_view content);
    void add(std::unique_ptr<Producer> producer) { producers_.push_back(std::move(producer)); }

    Context context;
    const Trace& trace;
    /// On the root.
    Catalog catalog;
    /// In the order of `schemas()`.
    std::deque<Rows> tables;
    /// The time of the first event, if any was read.
    std::optional<Ticks> origin;

private:
    void read();

    std::vector<std::unique_ptr<Producer>> producers_;
};

/// A `Schema::produce` that hands the events to a T.
template <class T>
void observe(Collection& collection) {
    collection.add(std::make_unique<T>(collection));
}

} // namespace froom::tables
