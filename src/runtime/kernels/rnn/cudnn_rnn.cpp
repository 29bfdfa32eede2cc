// cuDNN's recurrent networks. A pass is one layer in one direction. cuDNN's parameter vector holds,
// for each pass, the input's matrices and then the state's, each [units, K] for each gate; and
// after all those, two biases for each gate of each pass.

#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/matmul/packing.h"
#include "runtime/kernels/rnn/rnn_common.h"
#include "runtime/params/recurrent_params.h"

namespace forge::rt {
namespace {

using CudnnCell = CudnnRnnParams::Cell;

struct Network {
  Network(const CudnnRnnParams& params, Dim pass_count, Dim feature_count, Dim unit_count)
      : directions(params.bidirectional != 0 ? 2 : 1),
        passes(pass_count),
        features(feature_count),
        units(unit_count),
        columns(dim_product(units, params.cell == CudnnCell::lstm  ? 4
                                   : params.cell == CudnnCell::gru ? 3
                                                                   : 1)) {}

  Dim k_size(Dim pass) const {
    return pass < directions ? features : dim_product(directions, units);
  }

  // For a column: the weights of all passes. The two biases count as two more rows.
  Dim rows() const {
    const Dim inputs = dim_sum(dim_product(directions, features),
                               dim_product(passes - directions, k_size(directions)));
    return dim_sum(inputs, dim_product(passes, dim_sum(units, 2)));
  }
  // Packed, each pass has the input's panels, the state's panels and the two biases.
  Dim packed_columns() const { return packed_shape(1, columns).count(); }
  Dim packed_size() const { return dim_product(rows(), packed_columns()); }

  Status check(Context& c) const {
    if (passes >= directions && passes % directions == 0 && features >= 0 && units >= 0) {
      return Status::ok;
    }
    return c.fail("a state for {} layers and directions does not fit this network", {passes});
  }

  Dim directions;
  Dim passes;
  Dim features;
  Dim units;
  Dim columns;
};

// PackCudnnRnn(parameters, passes, features, units)
Network network_to_pack(const Context& c) {
  return {c.params<CudnnRnnParams>(), c.input(1).index(0), c.input(2).index(0),
          c.input(3).index(0)};
}

Status pack(Context& c) {
  const Network net = network_to_pack(c);
  const float* weights = c.input(0).as<float>();
  const float* biases = weights + (net.rows() - 2 * net.passes) * net.columns;
  float* out = c.output(0).as<float>();
  const auto take = [&](const float*& from, Dim k_size) {
    pack_panels(from, k_size, net.columns, true, out);
    from += k_size * net.columns;
    out += k_size * net.packed_columns();
  };
  for (Dim pass = 0; pass < net.passes; ++pass) {
    take(weights, net.k_size(pass));
    take(weights, net.units);
    take(biases, 1);
    take(biases, 1);
  }
  return Status::ok;
}

// The results are the sequence, and the last hidden and cell states. Only an LSTM uses the latter.
enum CudnnOperand { kSequence, kInitialHidden, kInitialCell, kPacked, kLengths };

struct Sequences {
  Sequences(const Context& c, const CudnnRnnParams& params)
      : time_major(params.time_major != 0),
        steps(c.input(kSequence).shape[time_major ? 0 : 1]),
        batch(c.input(kSequence).shape[time_major ? 1 : 0]),
        net(params, c.input(kInitialHidden).shape[time_major ? 0 : 1], c.input(kSequence).shape[2],
            c.input(kInitialHidden).shape[2]) {}

  Dim row(Dim time, Dim example) const {
    return time_major ? time * batch + example : example * steps + time;
  }

  bool time_major;
  Dim steps;
  Dim batch;
  Network net;
};

// Updates one example's states from its gates' sums for the input, `x`, and for the state, `r`.
void step_cell(const Context& c, CudnnCell kind, Dim units, float* x, const float* r, float* hidden,
               float* cell) {
  const Dim summed_gates = kind == CudnnCell::lstm  ? 4 * units
                           : kind == CudnnCell::gru ? 2 * units
                                                    : units;
  for (Dim i = 0; i < summed_gates; ++i) x[i] += r[i];
  if (kind == CudnnCell::tanh) return apply_tanh(c, x, hidden, units);
  if (kind == CudnnCell::relu) {
    for (Dim i = 0; i < units; ++i) hidden[i] = maximum(x[i], 0.F);
    return;
  }
  // An LSTM's gates are input, forget, candidate and output; a GRU's are reset, keep and candidate.
  apply_sigmoid(c, x, x, 2 * units);
  const float* keep = x + units;
  float* candidate = x + 2 * units;
  if (kind == CudnnCell::gru) {
    for (Dim i = 0; i < units; ++i) candidate[i] += x[i] * r[2 * units + i];
    apply_tanh(c, candidate, candidate, units);
    for (Dim i = 0; i < units; ++i) hidden[i] = (1 - keep[i]) * candidate[i] + keep[i] * hidden[i];
    return;
  }
  float* output_gate = x + 3 * units;
  apply_tanh(c, candidate, candidate, units);
  apply_sigmoid(c, output_gate, output_gate, units);
  for (Dim i = 0; i < units; ++i) cell[i] = keep[i] * cell[i] + x[i] * candidate[i];
  apply_tanh(c, cell, hidden, units);
  for (Dim i = 0; i < units; ++i) hidden[i] *= output_gate[i];
}

void run_pass(Context& c, const Sequences& in, Dim pass, const float* weights, const float* from,
              float* to) {
  const Network& net = in.net;
  const CudnnCell kind = c.params<CudnnRnnParams>().cell;
  const float* state_weights = weights + net.k_size(pass) * net.packed_columns();
  const float* input_bias = state_weights + net.units * net.packed_columns();
  const float* state_bias = input_bias + net.packed_columns();
  // cuDNN reads the states as [passes, batch, units], whatever their shape says.
  float* hidden = c.output(1).as<float>() + pass * in.batch * net.units;
  float* cell = c.output(2).as<float>() + pass * in.batch * net.units;
  float* state_sums = c.scratch<float>();
  float* input_sums = state_sums + in.batch * net.columns;
  const Dim direction = pass % net.directions;

  project(c, from, in.steps * in.batch, net.k_size(pass), weights, net.columns, input_sums);
  for (Dim step = 0; step < in.steps; ++step) {
    const Dim time = direction == 0 ? step : in.steps - 1 - step;
    project(c, hidden, in.batch, net.units, state_weights, net.columns, state_sums);
    for (Dim i = 0; i < in.batch; ++i) {
      float* result = to + (in.row(time, i) * net.directions + direction) * net.units;
      if (c.input_count() > kLengths && time >= c.input(kLengths).index(i)) {
        std::memset(result, 0, net.units * sizeof(float));
        continue;
      }
      float* x = input_sums + in.row(time, i) * net.columns;
      float* r = state_sums + i * net.columns;
      for (Dim k = 0; k < net.columns; ++k) x[k] += input_bias[k];
      for (Dim k = 0; k < net.columns; ++k) r[k] += state_bias[k];
      step_cell(c, kind, net.units, x, r, hidden + i * net.units, cell + i * net.units);
      std::memcpy(result, hidden + i * net.units, net.units * sizeof(float));
    }
  }
}

Status rnn(Context& c) {
  const Sequences in(c, c.params<CudnnRnnParams>());
  const Network& net = in.net;
  for (const int state : {kInitialHidden, kInitialCell}) {
    std::memmove(c.output(state).data, c.input(state).data, c.input(state).count() * sizeof(float));
  }
  const float* weights = c.input(kPacked).as<float>();
  const float* from = c.input(kSequence).as<float>();
  float* spare = c.scratch<float>() + (in.steps + 1) * in.batch * net.columns;
  for (Dim pass = 0; pass < net.passes; ++pass) {
    const Dim layers_to_come = (net.passes - 1 - pass) / net.directions;
    float* to = layers_to_come % 2 == 0 ? c.output(0).as<float>() : spare;
    run_pass(c, in, pass, weights, from, to);
    weights += (net.k_size(pass) + net.units + 2) * net.packed_columns();
    if ((pass + 1) % net.directions == 0) from = to;
  }
  return Status::ok;
}

}  // namespace

Status pack_cudnn_rnn_shape(Context& c) {
  for (int i = 1; i <= 3; ++i) FORGE_TRY(require_single(c, c.input(i), "a size"));
  const Network net = network_to_pack(c);
  FORGE_TRY(net.check(c));
  FORGE_TRY(require_shape(c, c.input(0), {dim_product(net.rows(), net.columns)}, "the parameters"));
  c.output(0).shape = {net.packed_size()};
  return Status::ok;
}

Status cudnn_rnn_shape(Context& c) {
  const auto params = c.params<CudnnRnnParams>();
  FORGE_TRY(c.require_rank(c.input(kSequence), 3, "the input"));
  FORGE_TRY(c.require_rank(c.input(kInitialHidden), 3, "the hidden state"));
  if (params.cell < CudnnCell::lstm || params.cell > CudnnCell::tanh) return c.malformed();
  const Sequences in(c, params);
  Shape state = c.input(kInitialHidden).shape;
  state[in.time_major ? 1 : 0] = in.batch;
  FORGE_TRY(require_shape(c, c.input(kInitialHidden), state, "the hidden state"));
  FORGE_TRY(require_shape(c, c.input(kInitialCell), state, "the cell state"));
  if (c.input_count() > kLengths) {
    FORGE_TRY(require_shape(c, c.input(kLengths), {in.batch}, "the lengths"));
  }
  c.output(0).shape = c.input(kSequence).shape;
  c.output(0).shape[2] = dim_product(in.net.directions, in.net.units);
  c.output(1).shape = state;
  c.output(2).shape = state;
  if (!state.is_known() || !c.input(kSequence).shape.is_known()) return Status::ok;

  FORGE_TRY(in.net.check(c));
  FORGE_TRY(require_shape(c, c.input(kPacked), {in.net.packed_size()}, "the packed parameters"));
  const Dim gate_sums = dim_product(dim_product(dim_sum(in.steps, 1), in.batch), in.net.columns);
  const Dim between_layers = in.net.passes > in.net.directions ? c.output(0).count() : 0;
  c.reserve_scratch(dim_product(dim_sum(gate_sums, between_layers), sizeof(float)));
  return Status::ok;
}

FORGE_KERNEL(PackCudnnRnn, (f32), pack)
FORGE_KERNEL(CudnnRnn, (f32), rnn, kUsesLibm)

}  // namespace forge::rt
