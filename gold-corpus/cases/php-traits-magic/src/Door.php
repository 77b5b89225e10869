<?php

namespace Shop;

class Door
{
    public function open() {}
}
