# The data are the last three digits of the seed.
while read -r request; do
	id=${request#*\"id\":}
	seed=${request#*\"seed\":}
	id=${id%%,*} seed=${seed%%,*}
	last=$((seed % 10))
	echo "{\"id\":$id,\"data\":{\"y\":[$((seed / 100 % 10)),$((seed / 10 % 10)),$last]},\"truth\":{\"last\":$last}}"
done
