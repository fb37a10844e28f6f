#include "sinks/report/names.hpp"
#include "support/sample.hpp"

#include <gmock/gmock.h>

namespace froom::sinks::report {
namespace {

using testing::ElementsAre;

test::Sample cluster(std::size_t hosts, std::size_t ranks_on_host, std::size_t threads) {
    test::Sample run;
    for (std::size_t host = 0; host < hosts; ++host) {
        run.add_ranks(ranks_on_host, "n" + std::to_string(host));
    }
    for (std::size_t thread = hosts * ranks_on_host; thread < hosts * ranks_on_host * threads; ++thread) {
        run.add_thread(thread % (hosts * ranks_on_host));
    }
    return run;
}

std::vector<std::string> row_texts(const Trace& trace, std::size_t most) {
    const JobLayout job(trace.definitions, trace.labels);
    const Sections sections(job.runs.size());
    const Names names(trace, job, sections);
    std::vector<std::string> texts;
    for (const Row& row : Rows(trace.definitions, job, sections, most).rows) {
        texts.push_back(names.row(row) + ", " + names.row_details(row));
    }
    return texts;
}

TEST(ReportRows, FoldByProcessThenByHost) {
    const Trace trace = cluster(3, 2, 2).trace();
    EXPECT_THAT(row_texts(trace, 12), testing::SizeIs(12));
    EXPECT_EQ(row_texts(trace, 12).at(1), "Rank 0 / Worker, location 6 on n0");
    EXPECT_THAT(row_texts(trace, 11), testing::SizeIs(6));
    EXPECT_EQ(row_texts(trace, 11).at(2), "Rank 2, 2 locations on n1");
    EXPECT_THAT(row_texts(trace, 5), ElementsAre("n0, 4 locations", "n1, 4 locations", "n2, 4 locations"));
    EXPECT_THAT(row_texts(trace, 2), ElementsAre("n0 – n1, 8 locations on 2 hosts", "n2, 4 locations"));
}

TEST(ReportRows, DoNotCollapseOneBigHostIntoOneRow) {
    const auto texts = row_texts(cluster(1, 256, 1).trace(), 64);
    ASSERT_EQ(texts.size(), 64U);
    EXPECT_EQ(texts[1], "Rank 4 – Rank 7, 4 locations in 4 processes on n0");
}

TEST(ReportRows, KeepASmallInputUnfoldedBesideALargeOne) {
    Trace trace = cluster(3, 2, 1).trace();
    trace.labels = {"large", "small"};
    trace.definitions.locations.rows[4].input = trace.definitions.locations.rows[5].input = InputIndex{1};
    EXPECT_THAT(row_texts(trace, 4), ElementsAre("n0, 2 locations", "n1, 2 locations", "Rank 4, location 4 on n2",
                                                 "Rank 5, location 5 on n2"));
}

TEST(ReportRows, ShowTheIdsOfAnArchiveOpenedAsItIs) {
    Trace trace = cluster(1, 1, 1).trace();
    trace.keeps_location_ids = true;
    trace.definitions.locations.rows[0].input_location = 4'294'967'296;
    EXPECT_THAT(row_texts(trace, 1), ElementsAre("Rank 0, location 4294967296 on n0"));
}

TEST(ReportAxis, FoldsLongGapsAndKeepsTimeInOrder) {
    const Axis axis({0, 1'000'600}, {{1'000'000, 1'000'600}, {0, 10}, {5, 20}}, 1);
    ASSERT_EQ(axis.pieces().size(), 3U);
    EXPECT_NEAR(axis.share_at(20), 0.14, 1e-9);
    EXPECT_NEAR(axis.share_at(1'000'000), 0.16, 1e-9);
    EXPECT_NEAR(axis.share_at(1'000'300), 0.58, 1e-9);
    EXPECT_EQ(axis(1'000'600), axis_end);
    EXPECT_EQ(Axis({0, 100}, {{0, 40}, {60, 100}}, 1).pieces().size(), 1U);
}

} // namespace
} // namespace froom::sinks::report
