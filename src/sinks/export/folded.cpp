#include "io/file.hpp"
#include "sinks/export/format.hpp"
#include "tables/callpath_rows.hpp"

namespace froom::sinks::data {
namespace {

/// The stacks of flame graph tools: a line for each call path, with its exclusive nanoseconds on all locations.
class FoldedFormat final : public Format {
public:
    explicit FoldedFormat(const Legend& legend) : legend_(legend), totals_(legend.catalog.callpaths.size()) {}

    Encoded encode(const Chunk& chunk) override { return {chunk.bytes}; }
    void create(const std::string& path) override { file_ = io::File::create(path); }
    void begin_table(const Schema& schema, std::uint64_t /*rows*/) override { schema_ = &schema; }

    void write(std::uint64_t first_row, const Encoded& encoded) override {
        const Chunk chunk{*schema_, 0, first_row, encoded.front()};
        for (std::size_t at = 0; at < chunk.size(); ++at) {
            const auto row = chunk.row<CallpathProfileRow>(at);
            totals_[row.callpath] += legend_.duration(row.exclusive);
        }
    }

    void finish() override {
        std::string text;
        for (std::size_t path = 0; path < totals_.size(); ++path) {
            if (totals_[path] != 0) {
                text += legend_.catalog.path_name(path) + ' ' + std::to_string(totals_[path]) + '\n';
            }
            if (text.size() >= std::size_t{1} << 20U) {
                file_->write(std::exchange(text, {}));
                legend_.context.world.poll();
            }
        }
        file_->write(text);
        file_->close();
    }

private:
    const Legend& legend_;
    const Schema* schema_ = nullptr;
    std::vector<std::uint64_t> totals_; // by call path
    std::optional<io::File> file_;
};

} // namespace

std::unique_ptr<Format> folded_format(const Legend& legend) {
    return std::make_unique<FoldedFormat>(legend);
}

} // namespace froom::sinks::data
