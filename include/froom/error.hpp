#pragma once

#include <stdexcept>

#define FROOM_API __attribute__((visibility("default")))

namespace froom {

/// A job failed. The text is for the person at the terminal. Collective calls throw it on every rank alike.
class FROOM_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The job itself is wrong: a bad value, an unknown label, options that exclude each other.
class FROOM_API UsageError : public Error {
public:
    using Error::Error;
};

} // namespace froom
