<?php

namespace Shop;

class Device
{
    public function log() {}
}
