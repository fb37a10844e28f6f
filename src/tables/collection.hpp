#pragma once

#include "analysis/communicators.hpp"
#include "tables/catalog.hpp"
#include "tables/producer.hpp"
#include "tables/rows.hpp"

#include <deque>

namespace froom::tables {

/// Some tables of one trace. All their producers share one survey.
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
    Ref<String> text(std::string_view content) { return catalog.text(content); }
    /// The subject for the findings on one of this rank's locations.
    [[nodiscard]] const std::string& label_of(Ref<Location> location) const;
    /// Collective.
    const analysis::Communicators& communicators();

    void add(std::unique_ptr<Producer> producer) { producers_.push_back(std::move(producer)); }
    void add(std::unique_ptr<CallProducer> producer) {
        listeners_.push_back(producer.get());
        producers_.push_back(std::move(producer));
    }

    /// For a producer's analysis that has a call stack of its own. It must last until the producer's `finish`.
    void feed(analysis::Observer& analysis) { analyses_.push_back(&analysis); }

    Context context;
    const Trace& trace;
    analysis::Survey survey;
    Catalog catalog;
    /// In the order of `schemas()`.
    std::deque<Rows> tables;
    /// The time of the first event, if any was read.
    std::optional<Ticks> origin;

private:
    void read();

    std::optional<analysis::Communicators> communicators_;
    std::vector<std::unique_ptr<Producer>> producers_;
    std::vector<CallProducer*> listeners_;
    std::vector<analysis::Observer*> analyses_;
};

/// A `Schema::produce` that hands the events to a T.
template <class T>
void observe(Collection& collection) {
    using Base = std::conditional_t<std::is_base_of_v<CallProducer, T>, CallProducer, Producer>;
    collection.add(std::unique_ptr<Base>(std::make_unique<T>(collection)));
}

} // namespace froom::tables
