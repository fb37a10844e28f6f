#pragma once

// Which of libotf2's records each struct of the table of definitions stands for. A binding gives the record's name
// in libotf2's functions, and the members that are its arguments after its id.

#include "model/definitions.hpp"

/// ROW(record id, libotf2's name, binding)
#define FROOM_GLOBAL_DEFINITIONS(ROW)                                                                                  \
    ROW(6, Paradigm, Whole<Paradigm>)                                                                                  \
    ROW(7, ParadigmProperty, Whole<ParadigmProperty>)                                                                  \
    ROW(8, IoParadigm, Whole<IoParadigm>)                                                                              \
    ROW(11, Attribute, AsAttribute)                                                                                    \
    ROW(12, SystemTreeNode, AsSystemTreeNode)                                                                          \
    ROW(13, LocationGroup, Whole<LocationGroup>)                                                                       \
    ROW(14, Location, AsLocation)                                                                                      \
    ROW(15, Region, Whole<Region>)                                                                                     \
    ROW(16, Callsite, Whole<Callsite>)                                                                                 \
    ROW(19, MetricMember, Whole<MetricMember>)                                                                         \
    ROW(18, Group, Whole<Group>)                                                                                       \
    ROW(20, MetricClass, AsMetricClass)                                                                                \
    ROW(21, MetricInstance, AsMetricInstance)                                                                          \
    ROW(22, Comm, AsComm)                                                                                              \
    ROW(43, InterComm, AsInterComm)                                                                                    \
    ROW(23, Parameter, Whole<Parameter>)                                                                               \
    ROW(24, RmaWin, Whole<RmaWin>)                                                                                     \
    ROW(30, CartDimension, Whole<CartDimension>)                                                                       \
    ROW(31, CartTopology, Whole<CartTopology>)                                                                         \
    ROW(33, SourceCodeLocation, Whole<SourceCodeLocation>)                                                             \
    ROW(36, InterruptGenerator, Whole<InterruptGenerator>)                                                             \
    ROW(38, IoRegularFile, AsIoRegularFile)                                                                            \
    ROW(39, IoDirectory, AsIoDirectory)                                                                                \
    ROW(40, IoHandle, Whole<IoHandle>)                                                                                 \
    ROW(34, CallingContext, Whole<CallingContext>)                                                                     \
    ROW(17, Callpath, Whole<Callpath>)                                                                                 \
    ROW(26, SystemTreeNodeProperty, Whole<Property<SystemTreeNode>>)                                                   \
    ROW(27, SystemTreeNodeDomain, Whole<SystemTreeNodeDomain>)                                                         \
    ROW(28, LocationGroupProperty, Whole<Property<LocationGroup>>)                                                     \
    ROW(29, LocationProperty, Whole<Property<Location>>)                                                               \
    ROW(25, MetricClassRecorder, Whole<MetricClassRecorder>)                                                           \
    ROW(32, CartCoordinate, Whole<CartCoordinate>)                                                                     \
    ROW(37, IoFileProperty, Whole<Property<IoFile>>)                                                                   \
    ROW(41, IoPreCreatedHandleState, Whole<IoPreCreatedHandleState>)                                                   \
    ROW(35, CallingContextProperty, Whole<Property<CallingContext>>)                                                   \
    ROW(42, CallpathParameter, Whole<CallpathParameter>)

#define FROOM_MARKER_RECORDS(ROW)                                                                                      \
    ROW(5, DefMarker, Whole<MarkerType>)                                                                               \
    ROW(6, Marker, AsMarker)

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
