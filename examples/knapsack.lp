\ Pack the most value into a bag that holds 10 kg. A stove and a pot are worth more together.
Maximize
 value: 3 map + 4 stove + 5 pot + 6 tent + 7 camera + [ 4 stove * pot ] / 2
Subject To
 kilograms: 2 map + 3 stove + 4 pot + 5 tent + 6 camera <= 10
Binary
 map stove pot tent camera
End
