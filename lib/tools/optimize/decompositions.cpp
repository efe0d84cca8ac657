#include "optimize/decompositions.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include "base/error.h"

namespace netc {
namespace {

using RowMajorMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::MatrixXf to_eigen(const Tensor& matrix) {
  return Eigen::Map<const RowMajorMatrix>(matrix.data(), matrix.shape()[0], matrix.shape()[1]);
}

Tensor from_eigen(const Eigen::MatrixXf& matrix) {
  Tensor tensor = Tensor::uninitialized({matrix.rows(), matrix.cols()});
  Eigen::Map<RowMajorMatrix>(tensor.writable().data(), matrix.rows(), matrix.cols()) = matrix;
  return tensor;
}

}  // namespace

Tensor orthonormal_columns(const Tensor& matrix) {
  const Eigen::HouseholderQR<Eigen::MatrixXf> qr(to_eigen(matrix));
  Eigen::MatrixXf columns = Eigen::MatrixXf::Identity(qr.rows(), qr.cols());
  columns.applyOnTheLeft(qr.householderQ());
  return from_eigen(columns);
}

Tensor leading_eigenvectors(const Tensor& matrix, Index count) {
  // The eigenvalues are squares of singular values, and so span twice as many digits.
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(Eigen::MatrixXd(to_eigen(matrix).cast<double>()));
  if (solver.info() != Eigen::Success) fail(ErrorKind::kModel, "its SVD did not converge; try another rank");
  return from_eigen(solver.eigenvectors().rightCols(count).rowwise().reverse().cast<float>());
}

}  // namespace netc
