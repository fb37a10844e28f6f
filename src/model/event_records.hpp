#pragma once

// The table of events. Decoding, encoding, remapping and libotf2's callbacks all follow from these lists, so a
// new OTF2 event costs one row.

// clang-format off

/// ROW(name, what it holds). A name means the same in every event that has it.
#define FROOM_EVENT_FIELDS(ROW) \
    ROW(stop_time, time()) \
    ROW(measurement_mode, number(u8)) \
    ROW(region, ref(Kind::region)) \
    ROW(receiver, rank()) \
    ROW(communicator, ref(Kind::comm)) \
    ROW(msg_tag, number(c32)) \
    ROW(msg_length, number(c64)) \
    ROW(request_id, number(c64)) \
    ROW(sender, rank()) \
    ROW(collective_op, number(u8)) \
    ROW(root, rank()) \
    ROW(size_sent, number(c64)) \
    ROW(size_received, number(c64)) \
    ROW(number_of_requested_threads, number(c32)) \
    ROW(lock_id, number(c32)) \
    ROW(acquisition_order, number(c32)) \
    ROW(task_id, number(c64)) \
    ROW(metric, ref(Kind::metric)) \
    ROW(parameter, ref(Kind::parameter)) \
    ROW(string, ref(Kind::string)) \
    ROW(int_value, number(s64)) \
    ROW(unsigned_value, number(c64)) \
    ROW(win, ref(Kind::rma_win)) \
    ROW(sync_level, number(c32)) \
    ROW(bytes_sent, number(c64)) \
    ROW(bytes_received, number(c64)) \
    ROW(group, ref(Kind::group)) \
    ROW(remote, rank()) \
    ROW(rma_lock_id, number(c64)) \
    ROW(lock_type, number(u8)) \
    ROW(sync_type, number(u8)) \
    ROW(bytes, number(c64)) \
    ROW(matching_id, number(c64)) \
    ROW(atomic_type, number(u8)) \
    ROW(model, number(u8)) \
    ROW(thread_team, ref(Kind::comm)) \
    ROW(creating_thread, rank()) \
    ROW(generation_number, number(c32)) \
    ROW(thread_contingent, ref(Kind::comm)) \
    ROW(sequence_count, number(c64)) \
    ROW(calling_context, ref(Kind::calling_context)) \
    ROW(unwind_distance, number(c32)) \
    ROW(interrupt_generator, ref(Kind::interrupt_generator)) \
    ROW(handle, ref(Kind::io_handle)) \
    ROW(mode, number(u8)) \
    ROW(creation_flags, number(c32)) \
    ROW(status_flags, number(c32)) \
    ROW(old_handle, ref(Kind::io_handle)) \
    ROW(new_handle, ref(Kind::io_handle)) \
    ROW(offset_request, number(s64)) \
    ROW(whence, number(u8)) \
    ROW(offset_result, number(c64)) \
    ROW(io_paradigm, ref(Kind::io_paradigm)) \
    ROW(file, ref(Kind::io_file)) \
    ROW(operation_flags, number(c32)) \
    ROW(bytes_request, number(c64)) \
    ROW(bytes_result, number(c64)) \
    ROW(program_name, ref(Kind::string)) \
    ROW(exit_status, number(s64)) \
    ROW(message_id, number(c64))

/// ROW(record id, OTF2's name, layout, fields in file order).
#define FROOM_EVENTS(ROW) FROOM_EVENTS_OF_3_0(ROW) FROOM_EVENTS_OF_3_2(ROW)

#define FROOM_EVENTS_OF_3_0(ROW) \
    ROW(10, BufferFlush, sized, stop_time) \
    ROW(11, MeasurementOnOff, sized, measurement_mode) \
    ROW(12, Enter, bare, region) \
    ROW(13, Leave, bare, region) \
    ROW(14, MpiSend, sized, receiver, communicator, msg_tag, msg_length) \
    ROW(15, MpiIsend, sized, receiver, communicator, msg_tag, msg_length, request_id) \
    ROW(16, MpiIsendComplete, bare, request_id) \
    ROW(17, MpiIrecvRequest, bare, request_id) \
    ROW(18, MpiRecv, sized, sender, communicator, msg_tag, msg_length) \
    ROW(19, MpiIrecv, sized, sender, communicator, msg_tag, msg_length, request_id) \
    ROW(20, MpiRequestTest, bare, request_id) \
    ROW(21, MpiRequestCancelled, bare, request_id) \
    ROW(22, MpiCollectiveBegin, sized, ) \
    ROW(23, MpiCollectiveEnd, sized, collective_op, communicator, root, size_sent, size_received) \
    ROW(24, OmpFork, bare, number_of_requested_threads) \
    ROW(25, OmpJoin, sized, ) \
    ROW(26, OmpAcquireLock, sized, lock_id, acquisition_order) \
    ROW(27, OmpReleaseLock, sized, lock_id, acquisition_order) \
    ROW(28, OmpTaskCreate, bare, task_id) \
    ROW(29, OmpTaskSwitch, bare, task_id) \
    ROW(30, OmpTaskComplete, bare, task_id) \
    ROW(31, Metric, with_metric_values, metric) \
    ROW(32, ParameterString, sized, parameter, string) \
    ROW(33, ParameterInt, sized, parameter, int_value) \
    ROW(34, ParameterUnsignedInt, sized, parameter, unsigned_value) \
    ROW(35, RmaWinCreate, sized, win) \
    ROW(36, RmaWinDestroy, sized, win) \
    ROW(37, RmaCollectiveBegin, sized, ) \
    ROW(38, RmaCollectiveEnd, sized, collective_op, sync_level, win, root, bytes_sent, bytes_received) \
    ROW(39, RmaGroupSync, sized, sync_level, win, group) \
    ROW(40, RmaRequestLock, sized, win, remote, rma_lock_id, lock_type) \
    ROW(41, RmaAcquireLock, sized, win, remote, rma_lock_id, lock_type) \
    ROW(42, RmaTryLock, sized, win, remote, rma_lock_id, lock_type) \
    ROW(43, RmaReleaseLock, sized, win, remote, rma_lock_id) \
    ROW(44, RmaSync, sized, win, remote, sync_type) \
    ROW(45, RmaWaitChange, sized, win) \
    ROW(46, RmaPut, sized, win, remote, bytes, matching_id) \
    ROW(47, RmaGet, sized, win, remote, bytes, matching_id) \
    ROW(48, RmaAtomic, sized, win, remote, atomic_type, bytes_sent, bytes_received, matching_id) \
    ROW(49, RmaOpCompleteBlocking, sized, win, matching_id) \
    ROW(50, RmaOpCompleteNonBlocking, sized, win, matching_id) \
    ROW(51, RmaOpTest, sized, win, matching_id) \
    ROW(52, RmaOpCompleteRemote, sized, win, matching_id) \
    ROW(53, ThreadFork, sized, model, number_of_requested_threads) \
    ROW(54, ThreadJoin, sized, model) \
    ROW(55, ThreadTeamBegin, sized, thread_team) \
    ROW(56, ThreadTeamEnd, sized, thread_team) \
    ROW(57, ThreadAcquireLock, sized, model, lock_id, acquisition_order) \
    ROW(58, ThreadReleaseLock, sized, model, lock_id, acquisition_order) \
    ROW(59, ThreadTaskCreate, sized, thread_team, creating_thread, generation_number) \
    ROW(60, ThreadTaskSwitch, sized, thread_team, creating_thread, generation_number) \
    ROW(61, ThreadTaskComplete, sized, thread_team, creating_thread, generation_number) \
    ROW(62, ThreadCreate, sized, thread_contingent, sequence_count) \
    ROW(63, ThreadBegin, sized, thread_contingent, sequence_count) \
    ROW(64, ThreadWait, sized, thread_contingent, sequence_count) \
    ROW(65, ThreadEnd, sized, thread_contingent, sequence_count) \
    ROW(66, CallingContextEnter, sized, calling_context, unwind_distance) \
    ROW(67, CallingContextLeave, sized, calling_context) \
    ROW(68, CallingContextSample, sized, calling_context, unwind_distance, interrupt_generator) \
    ROW(69, IoCreateHandle, sized, handle, mode, creation_flags, status_flags) \
    ROW(70, IoDestroyHandle, sized, handle) \
    ROW(71, IoDuplicateHandle, sized, old_handle, new_handle, status_flags) \
    ROW(72, IoSeek, sized, handle, offset_request, whence, offset_result) \
    ROW(73, IoChangeStatusFlags, sized, handle, status_flags) \
    ROW(74, IoDeleteFile, sized, io_paradigm, file) \
    ROW(75, IoOperationBegin, sized, handle, mode, operation_flags, bytes_request, matching_id) \
    ROW(76, IoOperationTest, sized, handle, matching_id) \
    ROW(77, IoOperationIssued, sized, handle, matching_id) \
    ROW(78, IoOperationComplete, sized, handle, bytes_result, matching_id) \
    ROW(79, IoOperationCancelled, sized, handle, matching_id) \
    ROW(80, IoAcquireLock, sized, handle, lock_type) \
    ROW(81, IoReleaseLock, sized, handle, lock_type) \
    ROW(82, IoTryLock, sized, handle, lock_type) \
    ROW(83, ProgramBegin, with_strings, program_name) \
    ROW(84, ProgramEnd, sized, exit_status) \
    ROW(85, NonBlockingCollectiveRequest, sized, request_id) \
    ROW(86, NonBlockingCollectiveComplete, sized, collective_op, communicator, root, size_sent, size_received, request_id) \
    ROW(87, CommCreate, sized, communicator) \
    ROW(88, CommDestroy, sized, communicator)

/// A probe's `message_id` is UNDEFINED unless it takes the message, as MPI_Mprobe does.
#define FROOM_EVENTS_OF_3_2(ROW) \
    ROW(89, MpiProbe, sized, sender, communicator, msg_tag, message_id) \
    ROW(90, MpiMrecv, sized, message_id, msg_length) \
    ROW(91, MpiImrecvRequest, sized, message_id, request_id) \
    ROW(92, MpiImrecv, sized, request_id, msg_length)

// clang-format on
