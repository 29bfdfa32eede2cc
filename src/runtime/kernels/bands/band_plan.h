#pragma once

#include "runtime/arena_layout.h"
#include "runtime/executor.h"
#include "runtime/kernels/common/number.h"
#include "runtime/microkernels/panels.h"
#include "runtime/params/band_params.h"

// What a session decides about running in bands, for the shapes that its inputs have now.
//
// A region is a set of steps that are put off until the place of its last one. They then take
// turns: in each, every step computes its next band of rows. An inner value, which only the
// region reads, is never stored whole.
namespace forge::rt {

constexpr int kNoAxis = -1;

// Rounds down, also below zero.
inline Dim divide_down(Dim a, Dim b) {
  return a >= 0 ? a / b : -((b - 1 - a) / b);
}

inline Dim length(Range rows) {
  return rows.end - rows.begin;
}

inline Range clip_rows(Range rows, Dim height) {
  return {minimum(maximum<Dim>(rows.begin, 0), height), minimum(maximum<Dim>(rows.end, 0), height)};
}

// Output row r reads input rows (r * down + first) / up to (r * down + last) / up, rounded down.
struct RowMap {
  Dim up = 1;
  Dim down = 1;
  Dim first = 0;
  Dim last = 0;

  // They may lie outside the image.
  Range sources(Range rows) const {
    return {divide_down(rows.begin * down + first, up),
            divide_down((rows.end - 1) * down + last, up) + 1};
  }
};

// How a step's operand is cut.
struct Cut {
  int axis = kNoAxis;      // of its rows; without one, every band sees all of it
  bool per_image = false;  // its first axis counts the batch, and for axis 0 the rows too
  RowMap map = {};
};

// One image of a tensor, as [planes, height, row_bytes]. Only channels-first ones have planes.
struct RowLayout {
  Dim planes;
  Dim height;
  Dim row_bytes;

  Dim bytes(Dim rows) const { return planes * minimum(rows, height) * row_bytes; }
};

struct BandStep {
  RowRule rule;
  bool runs;  // on each run, and not while planning
  bool is_in_arena;
  bool is_banded;
  bool ends_region;
  // Without bands: the arena's bytes that are in use, and those of them from earlier steps.
  Dim live_bytes;
  Dim inherited_bytes;

  int input_axis;
  int output_axis;
  RowMap map;
  Dim tile_rows;  // it is fastest on a multiple of these,
  Dim min_rows;   // and on no fewer than these

  // By the end of turn t, it has computed the rows before lead + t * period.
  Dim period;
  Dim lead;

  // Of the region that it ends.
  uint32_t first_step;
  Dim scratch_bytes;
};

struct BandValue {
  uint32_t producer;
  uint32_t last_reader;  // past the last step, for a result
  int wanted_axis;       // on which the layers around it have their rows
  bool is_banded;        // a step of a region computes it
  bool is_inner;

  // Of an inner value. Its buffer holds one band, after the `kept` rows before it that its readers
  // still need. Between turns, those wait in its carry, so that other values can use the buffer.
  Dim first_needed;  // in turn 0
  Dim kept;
  bool stays;  // it has a buffer of its own instead, as it keeps many rows
  Dim buffer;  // offsets in the region's scratch memory
  Dim carry;
};

struct BandPlan {
  Executor* executor;
  const StepRecord* records;
  uint32_t step_count;  // without the Bands step
  Dim batch;
  int threads;
  Dim forced_rows;
  Dim max_scratch_bytes;

  BandStep* steps;
  BandValue* values;
  // Room to work in.
  BufferLifetimes lifetimes;
  Tensor* operands;
  uint32_t* operand_ids;
  char* params;

  Items<uint32_t> inputs(uint32_t step) const { return executor->program()[records[step].inputs]; }
  Items<uint32_t> outputs(uint32_t step) const {
    return executor->program()[records[step].outputs];
  }
  const Tensor& input(uint32_t step, uint32_t i) const { return executor->value(inputs(step)[i]); }
  const Tensor& output(uint32_t step) const { return executor->value(outputs(step)[0]); }

  // Whether the region that starts at that step computes the value.
  bool is_made_since(uint32_t id, uint32_t first_step) const {
    return values[id].is_banded && values[id].producer >= first_step;
  }
};

}  // namespace forge::rt
