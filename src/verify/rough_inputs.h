#pragma once

#include "verify/trial.h"

// Evenly random inputs hide the faults that real data shows: an exact zero that becomes a small
// number, or a large element that spoils its neighbours. Rough inputs have both.
namespace forge::verify {

// Along its first long axis, the array gets a run of zeros, one of small values and one that is
// `peak` times as large. Arrays that may hold sizes, indices or flags stay as they are.
Array roughened(const Array& array, const compiler::Port& port, double peak);

// Compares each element on its own, as the largest says nothing about the rest. Outputs that have
// a rule for their best classes, their boxes or their mean are left out.
std::map<size_t, Comparison> judge_rough_run(const Trial& trial, const std::vector<Array>& actual);

}  // namespace forge::verify
