# Compiles and vets the part of the standard library that every Go test needs.
cd "$(mktemp -d)" || exit
echo 'module seed' >go.mod
printf 'package seed\n\nimport "testing"\n\nfunc TestSeed(t *testing.T) {}\n' >seed_test.go
go test .
