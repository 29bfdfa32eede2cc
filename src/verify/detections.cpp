#include "verify/detections.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "verify/pairing.h"

namespace forge::verify {
namespace {

constexpr Dim kCorners = 4;

// Two opposite corners. Overlap does not care whether x or y comes first.
using Box = std::array<double, kCorners>;

struct Detection {
  Dim row = 0;  // counted through all images
  Box box = {};
  double score = 0;
  double label = 0;
};

double overlap(const Box& a, const Box& b) {
  double common = 1;
  double area_a = 1;
  double area_b = 1;
  bool is_same = true;
  for (int axis = 0; axis < 2; ++axis) {
    const auto [a_low, a_high] = std::minmax(a[axis], a[axis + 2]);
    const auto [b_low, b_high] = std::minmax(b[axis], b[axis + 2]);
    common *= std::max(0.0, std::min(a_high, b_high) - std::max(a_low, b_low));
    area_a *= a_high - a_low;
    area_b *= b_high - b_low;
  }
  if (area_a != 0 || area_b != 0) return common / (area_a + area_b - common);
  // Padding, and a box that was clipped to an edge, have no area.
  for (int i = 0; i < kCorners; ++i)
    is_same &= std::abs(a[i] - b[i]) <= Tolerance().limit * std::abs(b[i]);
  return is_same ? 1 : 0;
}

// One side's outputs, seen as rows: the boxes are [images..., rows, 4].
class Table {
 public:
  Table(const std::vector<Array>& outputs, const DetectionRule& rule)
      : outputs_(outputs), rule_(rule) {}

  // What keeps an output from being read so; empty if nothing does.
  std::string fault_in(size_t output) const {
    const Array& array = outputs_[output];
    const Shape& shape = array.shape();
    const std::string is = fmt::format("is {} {}", rt::dtype_name(array.dtype()), to_string(shape));
    if (array.dtype() == DType::string || array.dtype() == DType::c64)
      return is + ", not real numbers";
    if (output == rule_.boxes) {
      return shape.rank >= 2 && shape[shape.rank - 1] == kCorners ? ""
                                                                  : is + ", not rows of 4 corners";
    }
    if (output == rule_.count) return fault_in_count(array);
    const bool has_rows = shape.rank >= leading_axes() &&
                          std::equal(boxes().begin(), boxes().end() - 1, shape.begin());
    if (!has_rows) return fmt::format("{}, but the boxes are {}", is, to_string(boxes()));
    return output == rule_.classes && width(output) != 1 ? is + ", not one class for each box" : "";
  }

  Dim images() const { return boxes().count(0, leading_axes() - 1); }
  Dim width(size_t output) const {
    const Shape& shape = outputs_[output].shape();
    return shape.count(leading_axes(), shape.rank);
  }

  std::vector<Detection> detections(Dim image) const {
    std::vector<Detection> all(rule_.count ? static_cast<Dim>(outputs_[*rule_.count].number(image))
                                           : rows());
    Dim row = image * rows();
    for (Detection& detection : all) {
      detection.row = row;
      for (int i = 0; i < kCorners; ++i)
        detection.box[i] = outputs_[rule_.boxes].number(row * kCorners + i);
      if (rule_.scores) detection.score = best_score(row);
      if (rule_.classes) detection.label = outputs_[*rule_.classes].number(row);
      ++row;
    }
    return all;
  }

  Array gather(size_t output, const std::vector<Dim>& wanted) const {
    const Array& array = outputs_[output];
    const size_t row_bytes = width(output) * rt::element_size(array.dtype());
    std::string bytes;
    for (const Dim row : wanted) bytes += array.bytes().substr(row * row_bytes, row_bytes);
    return {array.dtype(), {std::ssize(wanted), width(output)}, std::move(bytes)};
  }

 private:
  const Shape& boxes() const { return outputs_[rule_.boxes].shape(); }
  int leading_axes() const { return boxes().rank - 1; }
  Dim rows() const { return boxes()[leading_axes() - 1]; }

  std::string fault_in_count(const Array& counts) const {
    if (counts.count() != images())
      return fmt::format("has {} counts for {} images", counts.count(), images());
    for (Dim image = 0; image < images(); ++image) {
      const double count = counts.number(image);
      if (count >= 0 && count <= static_cast<double>(rows()) && count == std::floor(count))
        continue;
      return fmt::format("counts {:g} of {} boxes", count, rows());
    }
    return "";
  }

  // A row may hold a score for each class. NaN is the best, so that min_score does not hide it.
  double best_score(Dim row) const {
    const Dim count = width(*rule_.scores);
    double best = -HUGE_VAL;
    for (Dim i = 0; i < count; ++i) {
      const double score = outputs_[*rule_.scores].number(row * count + i);
      best = std::max(best, std::isnan(score) ? HUGE_VAL : score);
    }
    return best;
  }

  const std::vector<Array>& outputs_;
  const DetectionRule& rule_;
};

// Pairs boxes image by image, and keeps the tally.
class Matcher {
 public:
  explicit Matcher(const DetectionRule& rule) : rule_(rule) {}

  void match(const std::vector<Detection>& actual, const std::vector<Detection>& expected) {
    const Pairing pairing =
        pair_up(candidates(actual, expected), required(actual), required(expected));
    for (size_t i = 0; i < expected.size(); ++i) {
      if (const std::optional<size_t> partner = pairing.of_right[i]) {
        actual_rows.push_back(actual[*partner].row);
        expected_rows.push_back(expected[i].row);
        least_overlap_ = std::min(least_overlap_, overlap(actual[*partner].box, expected[i].box));
      } else if (is_required(expected[i])) {
        ++missing_;
        note("missing", expected[i], actual);
      }
    }
    for (size_t i = 0; i < actual.size(); ++i) {
      if (pairing.of_left[i] || !is_required(actual[i])) continue;
      ++extra_;
      note("extra", actual[i], expected);
    }
  }

  Comparison verdict() const {
    if (missing_ + extra_ > 0) {
      return mismatch(fmt::format("{} boxes match, {} missing, {} extra; {}", actual_rows.size(),
                                  missing_, extra_, first_fault_));
    }
    return {true, 1 - least_overlap_,
            fmt::format("{} boxes match, least overlap {:.4g}, limit {:g}", actual_rows.size(),
                        least_overlap_, rule_.min_overlap)};
  }

  std::vector<Dim> actual_rows;  // of each pair
  std::vector<Dim> expected_rows;

 private:
  bool is_required(const Detection& detection) const {
    return !rule_.min_score || detection.score >= *rule_.min_score;
  }

  std::vector<bool> required(const std::vector<Detection>& detections) const {
    std::vector<bool> flags;
    flags.reserve(detections.size());
    for (const Detection& detection : detections) flags.push_back(is_required(detection));
    return flags;
  }

  // The closest first. One box may be listed twice, with two scores.
  std::vector<Candidate> candidates(const std::vector<Detection>& actual,
                                    const std::vector<Detection>& expected) const {
    std::vector<std::pair<double, Candidate>> ranked;
    for (size_t a = 0; a < actual.size(); ++a) {
      for (size_t e = 0; e < expected.size(); ++e) {
        if (actual[a].label != expected[e].label) continue;
        if (!is_required(actual[a]) && !is_required(expected[e])) continue;
        const double shared = overlap(actual[a].box, expected[e].box);
        if (!(shared >= rule_.min_overlap)) continue;
        const double distance = 1 - shared + std::abs(actual[a].score - expected[e].score);
        ranked.push_back({std::isnan(distance) ? HUGE_VAL : distance, {a, e}});
      }
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<double, Candidate>::first);
    std::vector<Candidate> all;
    all.reserve(ranked.size());
    for (const auto& [distance, candidate] : ranked) all.push_back(candidate);
    return all;
  }

  void note(std::string_view fault, const Detection& alone, const std::vector<Detection>& others) {
    if (!first_fault_.empty()) return;
    double best = 0;
    for (const Detection& other : others) {
      if (other.label == alone.label) best = std::max(best, overlap(other.box, alone.box));
    }
    first_fault_ =
        fmt::format("row {} is {}: [{:.4g}]", alone.row, fault, fmt::join(alone.box, ", "));
    if (rule_.classes) first_fault_ += fmt::format(", class {:g}", alone.label);
    if (rule_.scores) first_fault_ += fmt::format(", score {:.3g}", alone.score);
    first_fault_ += fmt::format(", best overlap {:.3g}, limit {:g}", best, rule_.min_overlap);
  }

  const DetectionRule& rule_;
  double least_overlap_ = 1;
  int missing_ = 0;
  int extra_ = 0;
  std::string first_fault_;
};

}  // namespace

std::map<size_t, Comparison> compare_detections(const std::vector<Array>& actual,
                                                const std::vector<Array>& expected,
                                                const Rules& rules,
                                                const std::vector<compiler::Port>& ports) {
  const DetectionRule& rule = *rules.detections;
  const Table got(actual, rule);
  const Table wanted(expected, rule);
  for (const size_t output : rule.outputs()) {
    if (const std::string fault = wanted.fault_in(output); !fault.empty()) {
      throw Error(
          Fault::usage, fmt::format("detections: the expected '{}' {}", ports[output].name, fault),
          "boxes are [images, rows, 4] or [rows, 4], and the others start with the same sizes");
    }
  }

  std::map<size_t, Comparison> results;
  for (const size_t output : rule.outputs()) {
    std::string fault = got.fault_in(output);
    if (fault.empty() && got.images() != wanted.images()) {
      fault = fmt::format("has {} images, not {}", got.images(), wanted.images());
    }
    if (fault.empty()) continue;
    for (const size_t other : rule.outputs()) results[other] = mismatch("not compared");
    results[output] = mismatch("it " + fault);
    return results;
  }

  Matcher matcher(rule);
  for (Dim image = 0; image < wanted.images(); ++image) {
    matcher.match(got.detections(image), wanted.detections(image));
  }
  for (const size_t output : rule.outputs()) {
    if (output == rule.boxes) {
      results[output] = matcher.verdict();
    } else if (output == rule.count) {
      results[output] = {true, 0, "says how many boxes count"};
    } else {
      results[output] =
          compare(got.gather(output, matcher.actual_rows),
                  wanted.gather(output, matcher.expected_rows), rules.outputs[output].tolerance);
      results[output].message.insert(0, "of the boxes that match, ");
    }
  }
  return results;
}

}  // namespace forge::verify
