# Estimates the mean by the first observation.
sed 's/.*"id": *\([0-9]*\).*"y": *\[\([^,]*\),.*/{"id":\1,"w":[\2]}/'
