#pragma once

#include "io/hdf5.hpp"

#include <cstdint>
#include <span>
#include <string>

namespace froom::sinks::data {

using io::Hdf5Id;

/// An HDF5 file being written. Every call is checked, and the same calls give the same bytes.
class Hdf5File {
public:
    explicit Hdf5File(std::string path);

    [[nodiscard]] const Hdf5Id& root() const { return file_; }
    [[nodiscard]] hid_t text_type() const { return text_type_; }

    Hdf5Id add_group(const char* name);
    /// A dataset of one dimension, whose chunks are shuffled and deflated.
    Hdf5Id add_column(const Hdf5Id& group, const char* name, hid_t type, hsize_t rows, hsize_t rows_per_chunk);

    void set_text(const Hdf5Id& object, const char* name, std::string_view text);
    void set_number(const Hdf5Id& object, const char* name, std::uint64_t number);
    void set_number(const Hdf5Id& object, const char* name, std::int64_t number);

    /// `filtered` has been through the dataset's filters already.
    void write_chunk(const Hdf5Id& column, hsize_t first_row, std::string_view filtered);
    void write_texts(const Hdf5Id& column, hsize_t first_row, std::span<const char* const> texts);

    /// Closing writes, so a dataset is closed by this call, and the file last.
    void close(Hdf5Id& column);
    void close();

private:
    void check(hid_t result) const;
    [[nodiscard]] Hdf5Id own(hid_t id) const;
    [[nodiscard]] Hdf5Id creation_list(hid_t list_class) const;
    void set_attribute(const Hdf5Id& object, const char* name, hid_t type, const void* value);

    io::Hdf5Turn turn_;
    std::string path_;
    Hdf5Id text_type_;
    Hdf5Id file_;
};

} // namespace froom::sinks::data
