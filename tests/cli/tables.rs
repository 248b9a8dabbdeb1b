//! CSV and other tables of text.

use cellide::Sphere;
use cellide::io::Geometry;

use crate::sandbox::{Sandbox, frame};

#[test]
fn tables_as_people_save_them_read_alike() {
    let spheres = vec![
        Sphere::new([0.5, -1.0, 2.0], 0.25),
        Sphere::new([1.0, -1.0, 2.0], 0.5),
    ];
    for text in [
        "x,y,z,r\n0.5,-1,2,0.25\n1,-1,2,0.5\n",
        "0.5,-1,2,0.25\n1,-1,2,0.5",
        "\u{feff}X,Y,Z,Radius\r\n0.5,-1,2,0.25\r\n1,-1,2,0.5\r\n",
        "x,y,z,r\r0.5,-1,2,0.25\r1,-1,2,0.5\r",
        "Run 7, second try,,\n,,,\nx, y, z, r\n\n0.5, -1, 2, 0.25\n,,,\n# a note\n1, -1, 2, 0.5 # last\n",
        "\"\",\"x\",\"y\",\"z\",\"d\",\"note\"\n\"1\",\"0.5\",-1,2,0.5,\"a, \"\"b\"\"\"\n\"2\",1,-1,2,1,\n",
        "sep=;\nx;y;z;r;\n0,5;-1;2;0,25;\n1;-1;2;0,5;\n",
        "0,5 -1 2 0,25\n1 -1 2 0,5\n",
        "x\ty\tz\tr\n0.5\t\t-1\t2\t0.25\n1 \t-1  2\t0.5\n",
        "  5.0D-01 -1.0d0 +2. 0.25+000\n  1 −1 2 .5\n",
        "# r z y x\n0.25,2,-1,0.5\n0.5,2,-1,1\n",
        "#format x_y_z_r_attrs\n0.5 -1 2 0.25 7\n1 -1 2 0.5 7\n",
        "id,x (mm),y (mm),z (mm),d [mm]\nP1,0.5,-1,2,0.5\nP2,1,-1,2,1\n",
        "Packing\n0.5 -1 2 0.25\n1 -1 2 0.5\n",
    ] {
        assert_eq!(
            frame("a.csv", text).geometry,
            Geometry::Spheres(spheres.clone()),
            "{text:?}"
        );
    }
}

#[test]
fn bad_tables_name_the_line_and_the_value() {
    for (text, phrases) in [
        ("x,y,z,r\n0,0,0,1\n\n0,nan,0,1\n", ["line 4", "y is NaN"]),
        ("x,y,z,r\n0,0,0,-1\n", ["line 2", "r is -1.0"]),
        ("0,0,abc,1\n0,0,0,1\n", ["line 1", "\"abc\""]),
        ("0,oops\n0,0,0,1\n", ["line 1", "\"0,oops\""]),
        ("x,y,z,r\n0,0,0,1\n0,0,", ["line 3", "truncated"]),
        ("x,y,z,r\n#DIV/0!,0,0,1\n", ["line 2", "#DIV/0!"]),
        ("x;y;z;r\n0.5;0;0;1\n1,250;0;0;1\n", ["line 3", "thousands"]),
        ("x,y,z,r,note\n0,0,0,1,\"a\nb\"\n", ["line 2", "quote"]),
        ("xmin,ymin,xmax,ymax\n0,2,1,1\n", ["line 2", "inverted"]),
        ("x (m),y (m),d (mm)\n0,0,1\n", ["line 1", "different units"]),
        ("x,y,r,radius\n0,0,1,1\n", ["line 1", "mean the same"]),
        ("px,py,pz,size\n0,0,0,1\n", ["line 1", "--columns"]),
        ("1 0 0 0 1\n", ["5 columns", "--columns"]),
        ("0 0 0\n", ["no sizes", "--radius"]),
        (
            "frame,x,y,r\n0,0,0,1\n1,0,0,1\n0,1,1,1\n",
            ["line 4", "sort"],
        ),
        ("", ["line 1", "empty"]),
    ] {
        Sandbox::with("a.csv", text).refuses("pairs a.csv", &["a.csv", phrases[0], phrases[1]]);
    }
}

#[test]
fn columns_can_be_named() {
    let sandbox = Sandbox::with("a.txt", "7 0 0 0 1 9\n8 2 0 0 1 9\n9 5 0 0 1 9\n");
    assert_eq!(sandbox.pairs("a.txt --columns id,x,y,z,r,_"), "0,1");
    sandbox.refuses("pairs a.txt --columns id,x,y,z,r", &["line 1", "found 6"]);
    sandbox.refuses("pairs a.txt --columns id,x,y,z,rad,_", &["\"rad\""]);
}

#[test]
fn yade_marks_a_periodic_cell() {
    let sandbox = Sandbox::with(
        "a.txt",
        "##PERIODIC:: 4 5 6\n0.2 1 1 0.3 -1\n3.8 1 7 0.3 -1\n",
    );
    assert_eq!(sandbox.pairs("a.txt"), "0,1");
    assert_eq!(sandbox.pairs("a.txt --periodic none"), "");
}

#[test]
fn a_long_table_keeps_its_order_and_line_numbers() {
    let count = 200_000;
    let mut text = "id,type,x,y,z,r\n".to_owned();
    text.extend((0..count).map(|id| format!("{id},t{},{id}.5,1.125,2.125,0.5\n", id / 7 % 3)));
    assert!(text.len() > 5 << 20, "it must span more than one read");
    let read = frame("a.csv", &text);
    assert_eq!(read.ids, Some((0..count).collect()));
    assert_eq!(
        read.types,
        Some((0..count).map(|id| format!("t{}", id / 7 % 3)).collect())
    );
    Sandbox::with("a.csv", text + "0,t0,1,2,3,x\n").refuses("pairs a.csv", &["line 200002"]);
}
