// The singular values in falling order, then U and V. A matrix that is not square is first made so
// by QR, with pivoting for Jacobi's method. As in TensorFlow, one that is not finite gives NaN.
#include <numeric>

#include "runtime/kernels/linalg/square_svd.h"
#include "runtime/params/linalg_params.h"

namespace forge::rt {
namespace linalg {
namespace {

// TensorFlow takes Jacobi's method for fewer columns than this, so the same gives its signs. The
// other method is many times as fast on large matrices.
constexpr Dim kJacobiLimit = 16;

template <typename T>
class SvdSolver {
 public:
  explicit SvdSolver(Context& c)
      : c_(c),
        is_wide_(row_count(c.input(0)) < c.input(0).shape.back()),
        short_(std::min(row_count(c.input(0)), c.input(0).shape.back())),
        long_(std::max(row_count(c.input(0)), c.input(0).shape.back())),
        has_vectors_(c.params<DecompositionParams>().values_only == 0) {}

  Status run() {
    FORGE_TRY(tall_.allocate(c_, long_, short_));
    FORGE_TRY(square_.allocate(c_, short_, short_));
    FORGE_TRY(left_.allocate(c_, short_, has_vectors_ ? short_ : 0));
    FORGE_TRY(right_.allocate(c_, short_, has_vectors_ ? short_ : 0));
    FORGE_TRY(vectors_.allocate(c_, 2, long_));
    FORGE_TRY(orders_.allocate(c_, 1, short_));
    return for_each_matrix(c_, c_.input(0), "a matrix's singular values do not converge",
                           [&](Dim index, int worker) { return solve(index, worker); });
  }

 private:
  bool solve(Dim index, int worker) const {
    const QrFactors<T> qr{c_.cpu(), tall_.of(worker), vectors_.of(worker)[0],
                          vectors_.of(worker)[1]};
    const SquareSvd<T> svd{c_.cpu(), square_.of(worker), left_.of(worker), right_.of(worker),
                           c_.output(0).template as<T>() + index * short_};
    Dim* order = orders_.of(worker).data;
    qr.a.copy(input_matrix<T>(c_, 0, index), is_wide_);
    const T scale = normalise(qr.a);
    if (!std::isfinite(scale)) {
      give_nan(index, svd.values);
      return true;
    }
    if (short_ == long_) {
      svd.a.copy(qr.a);
    } else {
      std::iota(order, order + short_, Dim{0});
      qr.factor(short_ < kJacobiLimit ? order : nullptr);
      svd.a.assign([&](Dim i, Dim j) { return is_wide_ ? qr.r(j, i) : qr.r(i, j); });
    }
    svd.left.set_identity();
    svd.right.set_identity();
    if (!(short_ < kJacobiLimit ? svd.by_jacobi() : svd.by_bidiagonal(qr.work))) return false;
    put_in_order(svd, scale);
    if (has_vectors_) give_vectors(index, svd, qr, order);
    return true;
  }

  void put_in_order(const SquareSvd<T>& svd, T scale) const {
    for (Dim i = 0; i < short_; ++i) {
      for (Dim j = 0; svd.values[i] < 0 && j < svd.left.columns; ++j) svd.left[i][j] *= -1;
      svd.values[i] = std::fabs(svd.values[i]) * scale;
    }
    sort_values(
        svd.values, short_, [](T x, T y) { return x > y; },
        [&](Dim i, Dim j) {
          svd.left.swap_rows(i, j);
          svd.right.swap_rows(i, j);
        });
  }

  // Undoes the QR decomposition: Q for the long side, and the pivoting for the short one.
  void give_vectors(Dim index, const SquareSvd<T>& svd, const QrFactors<T>& qr,
                    const Dim* order) const {
    const Matrix<T> long_side = output_matrix<T>(c_, is_wide_ ? 2 : 1, index);
    const Matrix<T> short_side = output_matrix<T>(c_, is_wide_ ? 1 : 2, index);
    long_side.set_identity();
    long_side.corner(short_, short_).copy(is_wide_ ? svd.right : svd.left, /*transposes=*/true);
    if (short_ != long_) qr.apply_q(long_side);
    const Matrix<T> pivoted = is_wide_ ? svd.left : svd.right;
    for (Dim i = 0; i < short_; ++i) {
      T* row = short_side[short_ == long_ ? i : order[i]];
      for (Dim j = 0; j < short_; ++j) row[j] = pivoted[j][i];
    }
  }

  void give_nan(Dim index, T* values) const {
    constexpr T kNan = std::numeric_limits<T>::quiet_NaN();
    std::fill_n(values, short_, kNan);
    for (int i = 1; has_vectors_ && i <= 2; ++i) output_matrix<T>(c_, i, index).fill(kNan);
  }

  Context& c_;
  bool is_wide_;
  Dim short_;
  Dim long_;
  bool has_vectors_;
  Scratch<T> tall_;
  Scratch<T> square_;
  Scratch<T> left_;
  Scratch<T> right_;
  Scratch<T> vectors_;
  Scratch<Dim> orders_;
};

template <typename T>
Status svd(Context& c) {
  return SvdSolver<T>(c).run();
}

}  // namespace
}  // namespace linalg

Status svd_shape(Context& c) {
  FORGE_TRY(linalg::require_matrices(c));
  const auto params = c.params<DecompositionParams>();
  const Dim sizes[] = {linalg::row_count(c.input(0)), c.input(0).shape.back()};
  const Dim count = linalg::smaller_dim(sizes[0], sizes[1]);
  c.output(0).shape = batch_of(c.input(0), {count});
  for (int side = 0; side < 2; ++side) {
    const Dim columns = params.full_matrices != 0 ? sizes[side] : count;
    c.output(1 + side).shape =
        params.values_only != 0 ? Shape{0} : batch_of(c.input(0), {sizes[side], columns});
  }
  return Status::ok;
}

FORGE_KERNEL(Svd, (f32, f64), linalg::svd<T>)

}  // namespace forge::rt
