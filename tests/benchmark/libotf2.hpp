#pragma once

#include <otf2/otf2.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace benchmark {

inline void check(OTF2_ErrorCode code) {
    if (code != OTF2_SUCCESS) {
        throw std::runtime_error(std::string("libotf2: ") + OTF2_Error_GetDescription(code));
    }
}

template <class Handle>
Handle* check(Handle* handle) {
    if (handle == nullptr) {
        throw std::runtime_error("libotf2 returned no handle");
    }
    return handle;
}

template <auto release>
struct Release {
    template <class Handle>
    void operator()(Handle* handle) const {
        release(handle);
    }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<Handle, Release<release>>;

/// Score-P's default.
inline constexpr std::uint64_t event_chunk_size = 1U << 20U;

/// Opens `folder/traces.otf2` for writing by one process.
inline Owned<OTF2_Archive, OTF2_Archive_Close> create_archive(const std::string& folder,
                                                              std::uint64_t definition_chunk_size) {
    static constexpr OTF2_FlushCallbacks always_flush{
        [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; }, nullptr};
    Owned<OTF2_Archive, OTF2_Archive_Close> archive(
        check(OTF2_Archive_Open(folder.c_str(), "traces", OTF2_FILEMODE_WRITE, event_chunk_size, definition_chunk_size,
                                OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)));
    check(OTF2_Archive_SetFlushCallbacks(archive.get(), &always_flush, nullptr));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive.get()));
    return archive;
}

} // namespace benchmark
