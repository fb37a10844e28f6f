#pragma once

// Which of libotf2's records each struct of the table of definitions stands for. A binding gives the record's name
// in libotf2's functions, and the members that are its arguments after its id.

#include "model/definitions.hpp"

/// ROW(libotf2's name, binding)
#define FROOM_GLOBAL_DEFINITIONS(ROW)                                                                                  \
    ROW(Paradigm, Whole<Paradigm>)                                                                                     \
    ROW(ParadigmProperty, Whole<ParadigmProperty>)                                                                     \
    ROW(IoParadigm, Whole<IoParadigm>)                                                                                 \
    ROW(Attribute, AsAttribute)                                                                                        \
    ROW(SystemTreeNode, AsSystemTreeNode)                                                                              \
    ROW(LocationGroup, Whole<LocationGroup>)                                                                           \
    ROW(Location, AsLocation)                                                                                          \
    ROW(Region, Whole<Region>)                                                                                         \
    ROW(Callsite, Whole<Callsite>)                                                                                     \
    ROW(MetricMember, Whole<MetricMember>)                                                                             \
    ROW(Group, Whole<Group>)                                                                                           \
    ROW(MetricClass, AsMetricClass)                                                                                    \
    ROW(MetricInstance, AsMetricInstance)                                                                              \
    ROW(Comm, AsComm)                                                                                                  \
    ROW(InterComm, AsInterComm)                                                                                        \
    ROW(Parameter, Whole<Parameter>)                                                                                   \
    ROW(RmaWin, Whole<RmaWin>)                                                                                         \
    ROW(CartDimension, Whole<CartDimension>)                                                                           \
    ROW(CartTopology, Whole<CartTopology>)                                                                             \
    ROW(SourceCodeLocation, Whole<SourceCodeLocation>)                                                                 \
    ROW(InterruptGenerator, Whole<InterruptGenerator>)                                                                 \
    ROW(IoRegularFile, AsIoRegularFile)                                                                                \
    ROW(IoDirectory, AsIoDirectory)                                                                                    \
    ROW(IoHandle, Whole<IoHandle>)                                                                                     \
    ROW(CallingContext, Whole<CallingContext>)                                                                         \
    ROW(Callpath, Whole<Callpath>)                                                                                     \
    ROW(SystemTreeNodeProperty, Whole<Property<SystemTreeNode>>)                                                       \
    ROW(SystemTreeNodeDomain, Whole<SystemTreeNodeDomain>)                                                             \
    ROW(LocationGroupProperty, Whole<Property<LocationGroup>>)                                                         \
    ROW(LocationProperty, Whole<Property<Location>>)                                                                   \
    ROW(MetricClassRecorder, Whole<MetricClassRecorder>)                                                               \
    ROW(CartCoordinate, Whole<CartCoordinate>)                                                                         \
    ROW(IoFileProperty, Whole<Property<IoFile>>)                                                                       \
    ROW(IoPreCreatedHandleState, Whole<IoPreCreatedHandleState>)                                                       \
    ROW(CallingContextProperty, Whole<Property<CallingContext>>)                                                       \
    ROW(CallpathParameter, Whole<CallpathParameter>)

#define FROOM_MARKER_RECORDS(ROW)                                                                                      \
    ROW(DefMarker, Whole<MarkerType>)                                                                                  \
    ROW(Marker, AsMarker)

namespace froom::otf2::binding {

/// A record that has all the fields of its struct.
template <class T>
struct Whole {
    using Record = T;
    static auto arguments(auto& row) { return row.fields(); }
    static bool covers(const T&) { return true; }
    static void mark(T&) {}
};

template <class T, auto... members>
struct Part : Whole<T> {
    static auto arguments(auto& row) { return std::tie(row.*members...); }
};

/// One of two records that share an id space, and so a struct.
template <class T, bool T::*flag, bool value, auto... members>
struct Variant : Part<T, members...> {
    static bool covers(const T& row) { return row.*flag == value; }
    static void mark(T& row) { row.*flag = value; }
};

using AsAttribute = Part<Attribute, &Attribute::name, &Attribute::description, &Attribute::type>;
using AsSystemTreeNode =
    Part<SystemTreeNode, &SystemTreeNode::name, &SystemTreeNode::class_name, &SystemTreeNode::parent>;
using AsLocation = Part<Location, &Location::name, &Location::type, &Location::events, &Location::group>;
using AsMarker =
    Part<Marker, &Marker::time, &Marker::duration, &Marker::type, &Marker::scope_type, &Marker::scope, &Marker::text>;
using AsMetricClass =
    Variant<Metric, &Metric::is_instance, false, &Metric::members, &Metric::occurrence, &Metric::recorder_kind>;
using AsMetricInstance = Variant<Metric, &Metric::is_instance, true, &Metric::metric_class, &Metric::recorder,
                                 &Metric::scope_type, &Metric::scope>;
using AsComm = Variant<Comm, &Comm::is_inter, false, &Comm::name, &Comm::group, &Comm::parent, &Comm::flags>;
using AsInterComm =
    Variant<Comm, &Comm::is_inter, true, &Comm::name, &Comm::group, &Comm::other_group, &Comm::parent, &Comm::flags>;
using AsIoRegularFile = Variant<IoFile, &IoFile::is_directory, false, &IoFile::name, &IoFile::scope>;
using AsIoDirectory = Variant<IoFile, &IoFile::is_directory, true, &IoFile::name, &IoFile::scope>;

} // namespace froom::otf2::binding
