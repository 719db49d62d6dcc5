#include <fstream>
#include <random>

#include "planish/stl.hpp"
#include "support/cores.hpp"
#include "testing.hpp"

using namespace planish;
using namespace testing;

TEST(series_and_groups_are_fitted_as_if_alone) {
  const Sample sample = make_sample(Spacing::uniform, 90);
  Eigen::MatrixXd y = sample.y * Eigen::RowVectorXd::LinSpaced(7, 1, 7);
  y(5, 6) = std::nan("");
  const SmoothingSplineOptions method{.lam = 0.1};
  const Smoothed all = smooth(sample.x, y, method);
  EXPECT_BELOW(largest_gap(all.fitted.col(6),
                           SmoothingSpline::fit(sample.x, y.col(6), method).predict(sample.x)),
               1e-9);
  SmoothOptions options{.groups = Eigen::VectorXi::Zero(90), .level = 0.9};
  options.groups[89] = 1;
  EXPECT_EQUAL(smooth(sample.x, y, method, options).shortfalls.size(), 7U);
}

TEST(streams_give_the_causal_fit) {
  const Eigen::VectorXd y = make_sample(Spacing::uniform, 200).y;
  const Eigen::VectorXd x = Eigen::ArrayXd::LinSpaced(200, 1, 9).square();
  for (const Method& method : std::vector<Method>{
           LoessOptions{.neighbors = 30}, LoessOptions{.robust_iterations = 1, .neighbors = 20},
           KernelOptions{.bandwidth = 2.0},
           KernelOptions{.bandwidth = 2.0, .kernel = Kernel::spline},
           SmoothingSplineOptions{.lam = 5.0}}) {
    Stream stream(method);
    Eigen::VectorXd values(200);
    values.head(90) = stream.update(x.head(90), y.head(90));
    stream = Stream(method, stream.state());
    for (Index i = 90; i < 200; ++i) values[i] = stream.update(x[i], y[i]);
    EXPECT_BELOW(largest_gap(values, smooth(x, y, method, {.causal = true}).fitted), 1e-8);
    EXPECT_REFUSAL("older", stream.update(0, 0));
  }
}

TEST(stl_finds_a_line_and_a_pattern_through_gaps) {
  const Eigen::VectorXd line = Eigen::VectorXd::LinSpaced(240, 0, 5);
  Eigen::MatrixXd y = (line + Eigen::Vector4d(1, -2, 0, 1).replicate(60, 1)).replicate(1, 2);
  y.col(1).segment(100, 9).setConstant(std::nan(""));
  for (const StlOptions& options :
       {StlOptions{.seasons = {{4}}}, StlOptions{.seasons = {{4}, {24}}},
        StlOptions{.seasons = {{.period = 4, .periodic = true}}, .robust = true}})
    EXPECT_BELOW(largest_gap(stl(y, options).trend, line.replicate(1, 2)), 0.02);
}

TEST(the_least_quota_of_a_container_counts) {
  namespace fs = std::filesystem;
  const fs::path root =
      fs::temp_directory_path() / ("planish" + std::to_string(std::random_device()()));
  const auto write = [&](const char* name, const char* text) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  write("proc/self/cgroup", "0::/pod/job\n");
  write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  EXPECT_EQUAL(detail::cpu_quota(root).value_or(0), 0);
  write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQUAL(detail::cpu_quota(root).value_or(0), 3);
  write("proc/self/cgroup", "5:memory:/job\n4:cpu,cpuacct:/job\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQUAL(detail::cpu_quota(root).value_or(0), 2);
  fs::remove_all(root);
}
