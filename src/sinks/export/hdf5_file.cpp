#include "sinks/export/hdf5_file.hpp"

#include "io/file.hpp"
#include "model/error.hpp"

#include <cerrno>

namespace froom::sinks::data {

Hdf5File::Hdf5File(std::string path) : path_(std::move(path)), text_type_(own(H5Tcopy(H5T_C_S1))) {
    check(H5Tset_size(text_type_, H5T_VARIABLE));
    check(H5Tset_cset(text_type_, H5T_CSET_UTF8));
    const Hdf5Id access = own(H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 10, 7) && !(H5_VERS_MINOR == 12 && H5_VERS_RELEASE == 0)
    // Nobody else knows the file yet, and many parallel file systems have no locks.
    check(H5Pset_file_locking(access, false, true));
#endif
    file_ = own(H5Fcreate(path_.c_str(), H5F_ACC_EXCL, creation_list(H5P_FILE_CREATE), access));
}

void Hdf5File::check(hid_t result) const {
    if (result >= 0) {
        return;
    }
    const int system_error = errno;
    H5E_error2_t innermost{};
    const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* kept) -> herr_t {
        if (depth == 0) {
            *static_cast<H5E_error2_t*>(kept) = *error;
        }
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &innermost);
    const std::string_view cause = innermost.desc == nullptr ? "HDF5 gives no cause" : innermost.desc;
    if (cause.find("errno = ") != std::string_view::npos) {
        errno = system_error;
        io::fail_with_errno("write", path_);
    }
    fail("cannot write {}: {}.", path_, cause);
}

Hdf5Id Hdf5File::own(hid_t id) const {
    check(id);
    return Hdf5Id(id);
}

Hdf5Id Hdf5File::creation_list(hid_t list_class) const {
    Hdf5Id list = own(H5Pcreate(list_class));
    check(H5Pset_obj_track_times(list, false));
    return list;
}

Hdf5Id Hdf5File::add_group(const char* name) {
    const Hdf5Id list = creation_list(H5P_GROUP_CREATE);
    // Readers then list the columns in their order, not by name.
    check(H5Pset_link_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
    return own(H5Gcreate2(file_, name, H5P_DEFAULT, list, H5P_DEFAULT));
}

Hdf5Id Hdf5File::add_column(const Hdf5Id& group, const char* name, hid_t type, hsize_t rows, hsize_t rows_per_chunk) {
    const Hdf5Id list = creation_list(H5P_DATASET_CREATE);
    check(H5Pset_chunk(list, 1, &rows_per_chunk));
    if (type != text_type()) {
        check(H5Pset_shuffle(list));
    }
    check(H5Pset_deflate(list, 1));
    const hsize_t most_rows = H5S_UNLIMITED;
    const Hdf5Id space = own(H5Screate_simple(1, &rows, &most_rows));
    return own(H5Dcreate2(group, name, type, space, H5P_DEFAULT, list, H5P_DEFAULT));
}

void Hdf5File::set_attribute(const Hdf5Id& object, const char* name, hid_t type, const void* value) {
    const Hdf5Id space = own(H5Screate(H5S_SCALAR));
    const Hdf5Id attribute = own(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, type, value));
}

void Hdf5File::set_text(const Hdf5Id& object, const char* name, std::string_view text) {
    const std::string terminated(text);
    const char* pointer = terminated.c_str();
    set_attribute(object, name, text_type(), &pointer);
}

void Hdf5File::set_number(const Hdf5Id& object, const char* name, std::uint64_t number) {
    set_attribute(object, name, H5T_NATIVE_UINT64, &number);
}

void Hdf5File::set_number(const Hdf5Id& object, const char* name, std::int64_t number) {
    set_attribute(object, name, H5T_NATIVE_INT64, &number);
}

void Hdf5File::write_chunk(const Hdf5Id& column, hsize_t first_row, std::string_view filtered) {
    check(H5Dwrite_chunk(column, H5P_DEFAULT, 0, &first_row, filtered.size(), filtered.data()));
}

void Hdf5File::write_texts(const Hdf5Id& column, hsize_t first_row, std::span<const char* const> texts) {
    const hsize_t rows = texts.size();
    const Hdf5Id in_memory = own(H5Screate_simple(1, &rows, nullptr));
    const Hdf5Id in_file = own(H5Dget_space(column));
    check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first_row, nullptr, &rows, nullptr));
    check(H5Dwrite(column, text_type(), in_memory, in_file, H5P_DEFAULT, texts.data()));
}

void Hdf5File::close(Hdf5Id& column) {
    check(column.close());
}

void Hdf5File::close() {
    check(file_.close());
}

} // namespace froom::sinks::data
