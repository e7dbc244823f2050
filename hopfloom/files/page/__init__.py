"""One web page that plays a world, and needs no network. Python packs the shapes, and three.js draws them."""
