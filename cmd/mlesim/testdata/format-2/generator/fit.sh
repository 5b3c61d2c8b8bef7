# Each method takes one row for its estimate.
while read -r request; do
	id=${request#*\"id\":}
	y=${request#*\"y\":\[}
	id=${id%%,*} y=${y%%\]*}
	first="{\"method\":\"first\",\"target\":\"mu\",\"estimate\":${y%%,*},\"se\":3}"
	third="{\"method\":\"third\",\"target\":\"last\",\"estimate\":${y##*,}}"
	echo "{\"id\":$id,\"fits\":[$first,$third]}"
done
