#pragma once

// Special functions in double precision. Outside its domain, each gives what TensorFlow gives.
namespace forge::rt::special {

// Of the absolute value. Unlike the C library's, it writes to no global variable.
double log_gamma(double x);
double digamma(double x);

// These sum their series until the terms fall below `epsilon` of the sum.
double polygamma(double n, double x, double epsilon);
double hurwitz_zeta(double s, double q, double epsilon);
// The incomplete gamma and beta functions, regularised.
double lower_gamma(double a, double x, double epsilon);
double upper_gamma(double a, double x, double epsilon);
double incomplete_beta(double a, double b, double x, double epsilon);

double inverse_erf(double y);
double normal_quantile(double p);

// The modified Bessel function of the first kind and of order 0 or 1, times exp(-|x|).
double scaled_bessel_i(int order, double x);

}  // namespace forge::rt::special
