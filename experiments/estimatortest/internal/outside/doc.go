// Package outside has only tests. They try the battery as its users do, through its
// exported names, on estimators that were not written along with it: a solver with
// planted faults, and the routines of real libraries.
package outside
