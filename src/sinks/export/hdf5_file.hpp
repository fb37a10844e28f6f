#pragma once

#include <hdf5.h>

#include <span>
#include <string>
#include <utility>

namespace froom::sinks::data {

/// Owns a reference to any HDF5 object.
class Hdf5Id {
public:
    Hdf5Id() = default;
    explicit Hdf5Id(hid_t id) : id_(id) {}
    Hdf5Id(Hdf5Id&& other) noexcept : id_(other.release()) {}
    Hdf5Id& operator=(Hdf5Id&& other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }
    ~Hdf5Id();

    hid_t operator*() const { return id_; }
    hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

private:
    hid_t id_ = H5I_INVALID_HID;
};

/// An HDF5 file being written. Every call is checked, and the same calls give the same bytes.
class Hdf5File {
public:
    explicit Hdf5File(std::string path);

    [[nodiscard]] const Hdf5Id& root() const { return file_; }
    [[nodiscard]] hid_t text_type() const { return *text_type_; }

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
    void close(Hdf5Id column);
    void close();

private:
    /// Keeps HDF5 from printing errors, which are thrown instead.
    class Silence {
    public:
        Silence();
        Silence(const Silence&) = delete;
        Silence& operator=(const Silence&) = delete;
        ~Silence();

    private:
        H5E_auto2_t printer_ = nullptr;
        void* data_ = nullptr;
    };

    void check(hid_t result) const;
    [[nodiscard]] Hdf5Id own(hid_t id) const;
    [[nodiscard]] Hdf5Id creation_list(hid_t list_class) const;
    void set_attribute(const Hdf5Id& object, const char* name, hid_t type, const void* value);

    Silence silence_;
    std::string path_;
    Hdf5Id text_type_;
    Hdf5Id file_;
};

} // namespace froom::sinks::data
